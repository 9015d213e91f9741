(comment) @comment
(string_content) @string
[(identifier) (field_identifier)] @name
(type_identifier) @type
(preproc_arg) @unparsed

(preproc_include path: (string_literal (string_content) @import.module)) @in.skip
(preproc_include path: (system_lib_string) @import.module)

(preproc_def name: (_) @attribute)
(preproc_function_def name: (_) @attribute)
(preproc_params (identifier) @parameter)
(enumerator name: (_) @attribute)
(field_declaration declarator: (field_identifier) @attribute)
(pointer_declarator declarator: (field_identifier) @attribute)
(array_declarator declarator: (field_identifier) @attribute)

(function_definition body: (_) @in.local)
(function_declarator declarator: (identifier) @method)
(function_definition
  declarator: [
    (function_declarator declarator: (identifier) @function)
    (_ (function_declarator declarator: (identifier) @function))
    (_ (_ (function_declarator declarator: (identifier) @function)))])
(function_definition
  (storage_class_specifier "static")
  declarator: [
    (function_declarator declarator: (identifier) @private)
    (_ (function_declarator declarator: (identifier) @private))
    (_ (_ (function_declarator declarator: (identifier) @private)))])

(parameter_list) @in.parameter
(parameter_declaration declarator: (identifier) @parameter)
(declaration declarator: (identifier) @variable)
(init_declarator declarator: (identifier) @variable)
(pointer_declarator declarator: (identifier) @variable)
(array_declarator declarator: (identifier) @variable)

(call_expression function: (identifier) @call)
(call_expression function: (field_expression field: (field_identifier) @call))
