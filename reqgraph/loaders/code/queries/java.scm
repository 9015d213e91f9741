[(line_comment) (block_comment)] @comment
[(string_fragment) (multiline_string_fragment)] @string
(identifier) @name
(type_identifier) @type
((type_identifier) @skip (#eq? @skip "var"))

(package_declaration [(identifier) (scoped_identifier)] @package) @in.skip
(import_declaration [(identifier) (scoped_identifier)] @import.symbol .) @in.skip
(import_declaration [(identifier) (scoped_identifier)] @import.all (asterisk)) @in.skip

(class_declaration name: (_) @class) @define.class
(interface_declaration name: (_) @class) @define.class
(enum_declaration name: (_) @class) @define.class
(record_declaration name: (_) @class) @define.class
(annotation_type_declaration name: (_) @class) @define.class
[(superclass) (super_interfaces) (extends_interfaces)] @in.inheritance
(type_arguments) @in.type
(marker_annotation name: (_) @in.type)
(annotation name: (_) @in.type)
(type_parameter (type_identifier) @generic)

(method_declaration name: (_) @method)
(constructor_declaration name: (_) @method)
(annotation_type_element_declaration name: (_) @method)
(field_declaration (variable_declarator name: (_) @attribute))
(constant_declaration (variable_declarator name: (_) @attribute))
(enum_constant name: (_) @attribute)
(record_declaration (formal_parameters (formal_parameter name: (_) @attribute)))

(formal_parameter name: (_) @parameter)
(spread_parameter (variable_declarator name: (_) @parameter))
(lambda_expression parameters: (identifier) @parameter)
(inferred_parameters (identifier) @parameter)
(local_variable_declaration (variable_declarator name: (_) @local))
(enhanced_for_statement name: (_) @local)
(catch_formal_parameter name: (_) @local)
(resource name: (_) @local)
(instanceof_expression name: (_) @local)

(method_invocation name: (_) @call)
(method_reference "::" (identifier) @call)
