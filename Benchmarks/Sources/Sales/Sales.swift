// SwiftPM makes no module of a target that has only a schema.
