(raw_string_content) @string
(namespace_identifier) @name

(namespace_definition name: (_) @package @in.skip) @define.package
(using_declaration "namespace" [(identifier) (qualified_identifier)] @import.all) @in.skip
(using_declaration "using" . (qualified_identifier) @import.symbol)

(class_specifier name: (_) @class body: (_)) @define.class
(struct_specifier name: (_) @class body: (_)) @define.class
(enum_specifier ["class" "struct"] name: (_) @class body: (_)) @define.class
(template_declaration
  [(class_specifier name: (_) @class body: (_))
   (struct_specifier name: (_) @class body: (_))]) @define.class
(base_class_clause) @in.inheritance
(template_argument_list) @in.type
(type_parameter_declaration (type_identifier) @generic)

(function_declarator declarator: (field_identifier) @method)
(function_declarator declarator: [(qualified_identifier) (destructor_name)] @in.method)
(function_definition
  declarator: [
    (function_declarator declarator: (qualified_identifier) @_owner)
    (_ (function_declarator declarator: (qualified_identifier) @_owner))
    (_ (_ (function_declarator declarator: (qualified_identifier) @_owner)))]) @define.member
(template_declaration
  (function_definition
    declarator: [
      (function_declarator declarator: (qualified_identifier) @_owner)
      (_ (function_declarator declarator: (qualified_identifier) @_owner))])) @define.member

(optional_parameter_declaration declarator: (identifier) @parameter)
(reference_declarator (identifier) @variable)
(reference_declarator (field_identifier) @attribute)
(structured_binding_declarator (identifier) @variable)
(for_range_loop declarator: (identifier) @local)
(field_initializer (field_identifier) @access)

(call_expression function: [(qualified_identifier) (template_function)] @in.call)
