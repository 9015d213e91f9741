; What JavaScript and TypeScript share.
(comment) @comment
(string_fragment) @string
[(identifier) (property_identifier) (private_property_identifier) (shorthand_property_identifier)] @name

[(import_statement) (export_statement)] @isolated
(import_statement source: (string (string_fragment) @import.module)) @in.skip
(import_statement
  (import_clause [(identifier) @import.name (namespace_import (identifier) @import.alias)])
  source: (string (string_fragment) @import.module))
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @import.name alias: (_)? @import.alias)))
  source: (string (string_fragment) @import.module))
(export_statement source: (string (string_fragment) @import.all)) @in.skip
(call_expression
  function: [(identifier) (import)] @_load
  arguments: (arguments . (string (string_fragment) @import.module)) @in.skip
  (#any-of? @_load "require" "import")) @isolated
(variable_declarator
  name: [
    (identifier) @import.alias
    (object_pattern (shorthand_property_identifier_pattern) @import.name)
    (object_pattern (pair_pattern key: (_) @import.name value: (identifier) @import.alias))] @in.skip
  value: (call_expression
    function: (identifier) @_load
    arguments: (arguments . (string (string_fragment) @import.module)))
  (#eq? @_load "require"))

(class_declaration name: (_) @class) @define.class
(class name: (_) @class) @define.class
(export_statement declaration: (class_declaration name: (_) @class)) @define.class
(variable_declarator name: (identifier) @class value: (class !name)) @define.class

(statement_block) @in.local
(function_declaration name: (_) @function)
(generator_function_declaration name: (_) @function)
(function_expression name: (_) @method)
(variable_declarator name: (identifier) @function value: [(arrow_function) (function_expression)])
(method_definition name: [(property_identifier) (private_property_identifier)] @method)
(pair key: (property_identifier) @method value: [(arrow_function) (function_expression)])
(assignment_expression
  left: (member_expression property: (_) @method)
  right: [(arrow_function) (function_expression)])
(assignment_expression left: (member_expression object: (this) property: (_) @attribute))
(pair key: (property_identifier) @access)

(formal_parameters) @in.parameter
(arrow_function parameter: (_) @parameter)
(variable_declarator name: (identifier) @variable)
(shorthand_property_identifier_pattern) @variable
(pair_pattern value: (identifier) @variable)
(array_pattern (identifier) @variable)
(rest_pattern (identifier) @variable)
(assignment_pattern left: (identifier) @variable)
(for_in_statement left: (identifier) @local)
(catch_clause parameter: (identifier) @local)

(call_expression function: (identifier) @call)
(call_expression function: (member_expression property: (_) @call))
(new_expression constructor: [(identifier) (member_expression)] @in.type)
