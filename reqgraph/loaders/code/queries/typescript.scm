(type_identifier) @type
(import_require_clause (identifier) @import.alias source: (string (string_fragment) @import.module)) @in.skip

(abstract_class_declaration name: (_) @class) @define.class
(interface_declaration name: (_) @class) @define.class
(enum_declaration name: (_) @class) @define.class
(export_statement
  declaration: [
    (abstract_class_declaration name: (_) @class)
    (interface_declaration name: (_) @class)
    (enum_declaration name: (_) @class)]) @define.class
(extends_clause value: [(identifier) (member_expression)] @in.inheritance)
[(implements_clause) (extends_type_clause)] @in.inheritance
(type_arguments) @in.type
(type_parameter name: (_) @generic)
(type_alias_declaration name: (_) @generic)

(method_signature name: (property_identifier) @method)
(abstract_method_signature name: (property_identifier) @method)
(function_signature name: (_) @method)
(public_field_definition name: [(property_identifier) (private_property_identifier)] @attribute)
(public_field_definition name: (property_identifier) @method value: (arrow_function))
(property_signature name: (property_identifier) @attribute)
(enum_body name: (property_identifier) @attribute)
(enum_assignment name: (property_identifier) @attribute)
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @attribute)
(required_parameter pattern: (identifier) @parameter)
(optional_parameter pattern: (identifier) @parameter)
