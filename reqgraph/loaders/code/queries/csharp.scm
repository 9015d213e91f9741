[(comment) (documentation_comment)] @comment
[(string_literal_content) (string_content) (raw_string_content) (verbatim_string_literal)] @string
(identifier) @name

(namespace_declaration name: (_) @package @in.skip) @define.package
(file_scoped_namespace_declaration name: (_) @package @in.skip)
(using_directive !name [(identifier) (qualified_name)] @import.all) @in.skip
(using_directive name: (_) @import.alias (_) @import.symbol .) @in.skip

(class_declaration name: (_) @class) @define.class
(interface_declaration name: (_) @class) @define.class
(struct_declaration name: (_) @class) @define.class
(enum_declaration name: (_) @class) @define.class
(record_declaration name: (_) @class) @define.class
(base_list) @in.inheritance
(base_list (argument_list) @in.local)
(primary_constructor_base_type (argument_list) @in.local)
(type_argument_list) @in.type
(type_parameter name: (_) @generic)
(attribute name: (_) @in.type)
(variable_declaration type: (_) @in.type)
(parameter type: (_) @in.type)
(property_declaration type: (_) @in.type)
(method_declaration returns: (_) @in.type)
(object_creation_expression type: (_) @in.type)
(array_type type: (_) @in.type)
(cast_expression type: (_) @in.type)
(typeof_expression type: (_) @in.type)
(declaration_pattern type: (_) @in.type)
(catch_declaration type: (_) @in.type)
(foreach_statement type: (_) @in.type)

(method_declaration name: (_) @method)
(constructor_declaration name: (_) @method)
(local_function_statement name: (_) @method)
(delegate_declaration name: (_) @method)
(property_declaration name: (_) @attribute)
(event_declaration name: (_) @attribute)
(enum_member_declaration name: (_) @attribute)
(record_declaration (parameter_list (parameter name: (_) @attribute)))

[(block) (global_statement)] @in.local
(variable_declarator name: (_) @variable)
(parameter name: (_) @parameter)
(implicit_parameter) @parameter
(foreach_statement left: (identifier) @local)
(catch_declaration name: (_) @local)
(declaration_pattern name: (_) @local)
(declaration_expression name: (_) @local)
(initializer_expression (assignment_expression left: (identifier) @access))

(invocation_expression function: [(identifier) (generic_name)] @in.call)
(invocation_expression function: (member_access_expression name: (_) @in.call))
(invocation_expression
  function: (conditional_access_expression (member_binding_expression name: (_) @in.call)))
