[(line_comment) (block_comment)] @comment
(string_content) @string
(identifier) @name

(package_header (qualified_identifier) @package) @in.skip
(import) @in.skip
(import (qualified_identifier) @import.symbol .)
(import (qualified_identifier) @import.symbol (identifier) @import.alias)
(import (qualified_identifier) @import.all "*")

(class_declaration name: (_) @class) @define.class
(object_declaration name: (_) @class) @define.class
(user_type) @in.type
(class_declaration
  (delegation_specifiers
    (delegation_specifier [(user_type) @in.inheritance (_ (user_type) @in.inheritance)])))
(object_declaration
  (delegation_specifiers
    (delegation_specifier [(user_type) @in.inheritance (_ (user_type) @in.inheritance)])))
(type_parameter (identifier) @generic)

(function_declaration name: (_) @function)
[(function_body) (block) (lambda_literal)] @in.local
(lambda_parameters) @in.parameter
(variable_declaration (identifier) @variable)
(enum_entry (identifier) @attribute)
(class_parameter ["val" "var"] . (identifier) @attribute)
(class_parameter (identifier) @parameter . ":")
(parameter (identifier) @parameter)
(catch_block (identifier) @local)
(value_argument (identifier) @access . "=")

(call_expression . (identifier) @call)
(call_expression . (navigation_expression (identifier) @call .))
