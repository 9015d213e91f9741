(jsx_text) @string
(jsx_closing_element) @in.skip
; A lower-case tag is HTML; any other renders a component.
(jsx_opening_element name: (identifier) @call)
(jsx_self_closing_element name: (identifier) @call)
(jsx_opening_element name: (identifier) @skip (#match? @skip "^[a-z]"))
(jsx_self_closing_element name: (identifier) @skip (#match? @skip "^[a-z]"))
(jsx_attribute (property_identifier) @access)
