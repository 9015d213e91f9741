(source_file) @isolated
(comment) @comment
[(interpreted_string_literal_content) (raw_string_literal_content)] @string
[(identifier) (field_identifier) (package_identifier)] @name
(type_identifier) @type

(package_clause (package_identifier) @package) @in.skip
(import_declaration) @in.skip
(import_spec !name path: (_ (_) @import.symbol))
(import_spec name: [(package_identifier) (blank_identifier)] @import.alias path: (_ (_) @import.symbol))
(import_spec name: (dot) path: (_ (_) @import.all))

(type_spec name: (_) @class type: [(struct_type) (interface_type)]) @define.class
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @_owner))) @define.member
; Embedding is as near as Go comes to inheritance.
(type_spec (struct_type (field_declaration_list (field_declaration !name type: (_) @in.inheritance))))
(type_spec (interface_type (type_elem . (_) @in.inheritance .)))
(type_arguments) @in.type
(type_parameter_declaration name: (_) @generic)

(block) @in.local
(function_declaration name: (_) @function)
(method_declaration name: (_) @method)
(method_elem name: (_) @method)
(field_declaration name: (_) @attribute)
(parameter_declaration name: (_) @parameter)
(variadic_parameter_declaration name: (_) @parameter)
(var_spec (identifier) @variable)
(const_spec (identifier) @variable)
(short_var_declaration left: (expression_list (identifier) @local))
(range_clause left: (expression_list (identifier) @local))
(keyed_element . (literal_element (identifier) @access))

(call_expression function: (identifier) @call)
(call_expression function: (selector_expression field: (_) @call))
