(class_heritage [(identifier) (member_expression)] @in.inheritance)
(field_definition property: [(property_identifier) (private_property_identifier)] @attribute)
(field_definition property: (property_identifier) @method value: (arrow_function))
(formal_parameters (identifier) @parameter)
