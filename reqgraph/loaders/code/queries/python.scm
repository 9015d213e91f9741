(module) @isolated
(comment) @comment
(expression_statement . (string (string_content) @docstring) .)
(string_content) @string
(identifier) @name

[(import_statement) (import_from_statement) (future_import_statement)] @in.skip
(import_statement name: (dotted_name) @import.module @import.alias)
(import_statement (aliased_import name: (_) @import.module alias: (_) @import.alias))
(import_from_statement module_name: (_) @import.module name: (dotted_name) @import.name)
(import_from_statement
  module_name: (_) @import.module
  (aliased_import name: (_) @import.name alias: (_) @import.alias))
(import_from_statement module_name: (_) @import.all (wildcard_import))

(class_definition name: (_) @class) @define.class
(decorated_definition (class_definition name: (_) @class)) @define.class
(class_definition superclasses: (argument_list [(identifier) (attribute)] @in.inheritance))
(class_definition superclasses: (argument_list (subscript value: (_) @in.inheritance)))
(type) @in.type

(function_definition name: (_) @function body: (_) @in.local)
[(parameters) (lambda_parameters)] @in.parameter
(parameters (identifier) @parameter)
(lambda_parameters (identifier) @parameter)
(typed_parameter (identifier) @parameter)
(default_parameter name: (identifier) @parameter)
(typed_default_parameter name: (identifier) @parameter)
(list_splat_pattern (identifier) @variable)
(dictionary_splat_pattern (identifier) @variable)

(assignment left: (identifier) @variable)
(pattern_list (identifier) @variable)
(tuple_pattern (identifier) @variable)
(for_statement left: (identifier) @local)
(for_in_clause left: (identifier) @local)
(as_pattern_target (identifier) @local)
(named_expression name: (_) @local)
(assignment
  left: (attribute object: (identifier) @_self attribute: (_) @attribute)
  (#any-of? @_self "self" "cls"))
(keyword_argument name: (_) @access)

(call function: (identifier) @call)
(call function: (attribute attribute: (_) @call))
(decorator (identifier) @call)
