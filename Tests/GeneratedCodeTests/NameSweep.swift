import SchemaCompiler
import SchemaEmit
import SchemaIR
import SchemaTestSupport

/// Schemas that use every awkward name that the checker allows, where chance alone would miss some.
enum NameSweep {
    enum TypeKind {
        case entity, enumeration, structure, mixin
    }

    /// Uses each construct once, so that every line that the emitter can write stands beside the swept names.
    private static func sample() throws -> Schema {
        let scalars = ScalarType.allCases.enumerated().map { offset, type in
            Attribute(
                Naming("scalar\(offset)"), type: .scalar(type),
                defaultValue: Awkward.values(of: type).last.map(DefaultValue.constant))
        }
        var schema = try Compiler.schema(
            """
            schema: Sweep
            access: public
            enums: { SweptEnum: { cases: [sweptCase], ordered: true } }
            mixins: { SweptMixin: { attributes: { sweptText: { type: String, default: { generate: uuid }, ignoring: case } } } }
            structs: { SweptStruct: { sweptField: { type: SweptEnum, default: sweptCase }, sweptList: "[Date?]?" } }
            entities:
              SweptRoot:
                snapshot: true
                uses: SweptMixin
                attributes:
                  sweptStruct: { type: SweptStruct, default: {} }
                  sweptNow: { type: Date, default: now }
                  sweptRandom: { type: UUID, default: random }
                  sweptMap: { type: [String: SweptEnum], default: {}, transient: true }
                relationships:
                  sweptMany: { to: [SweptOther], ordered: true, deleteRule: cascade }
              SweptSub: { inherits: SweptRoot, snapshot: true, attributes: { sweptOwn: SweptEnum? } }
              SweptOther: { relationships: { sweptOne: SweptRoot, sweptAll: { to: [SweptOther], inverse: sweptAll } } }
            """)
        schema.entities[1].attributes += scalars
        schema.structs.append(StructType(Naming("SweptScalars"), fields: scalars))
        return schema
    }

    /// The awkward names, and every word that generated code itself uses.
    private static func names(as role: NameRules.Role) throws -> [String] {
        let code = swiftSource(for: [SchemaHistory(try sample())]).split(separator: "\n").filter { !$0.contains("//") }
        let words = code.joined(separator: " ").split { !$0.isLetter && !$0.isNumber && $0 != "_" }.map(String.init)
        return Set(words + Awkward.names + ["ConflictPolicy", "Identifier", "Wrapped"]).sorted().filter { name in
            NameRules.isIdentifier(name) && NameRules.reservation(ofSwiftName: name, as: role) == nil
                && !name.lowercased().hasPrefix("swe") && !name.hasPrefix("scalar")
        }
    }

    private static func namings(as role: NameRules.Role) throws -> [Naming] {
        try names(as: role).enumerated().map { Naming("stored\($0)", swiftName: $1) }
    }

    static func members(of type: ScalarType) throws -> Schema {
        var schema = try sample()
        let properties = try namings(as: .property).filter { $0.swiftName?.lowercased() != "snapshot" }
        schema.enums[0].cases += try namings(as: .enumCase).map(EnumType.Case.init)
        schema.structs.append(
            StructType(
                Naming("SweptFields"), fields: try namings(as: .field).map { Attribute($0, type: .scalar(type)) }))
        schema.entities[1].attributes += properties.map { Attribute($0, type: .scalar(type)) }
        let shared = properties.map { Attribute($0, type: .scalar(type)) }
        schema.mixins.append(Mixin(Naming("SweptShared"), attributes: shared))
        schema.entities.append(Entity(Naming("SweptUser"), attributes: shared, mixins: ["SweptShared"]))
        schema.entities[0].relationships += properties.enumerated().map {
            Relationship($1, destination: "SweptSub", cardinality: $0.isMultiple(of: 2) ? .optional : .many())
        }
        return schema
    }

    static func types(_ kind: TypeKind) throws -> Schema {
        var schema = try sample()
        for (offset, naming) in try namings(as: kind == .entity ? .entity : .valueType).enumerated() {
            let use = Naming("use\(offset)")
            switch kind {
            case .entity:
                schema.entities.append(Entity(naming))
                schema.entities[1].relationships.append(
                    Relationship(use, destination: naming.name, cardinality: .optional))
            case .enumeration:
                schema.enums.append(EnumType(naming, cases: [EnumType.Case(Naming("only"))]))
                schema.entities[1].attributes.append(
                    Attribute(use, type: .enumeration(naming.name), defaultValue: .constant(.string("only"))))
                schema.structs[0].fields.append(Attribute(use, type: .optional(.enumeration(naming.name))))
            case .mixin:
                let attributes = [Attribute(use, type: .scalar(.int))]
                schema.mixins.append(Mixin(naming, attributes: attributes))
                schema.entities.append(Entity(Naming("User\(offset)"), attributes: attributes, mixins: [naming.name]))
            case .structure:
                schema.structs.append(
                    StructType(naming, fields: [Attribute(Naming("only"), type: .optional(.scalar(.int)))]))
                schema.entities[1].attributes.append(
                    Attribute(use, type: .structure(naming.name), defaultValue: .constant(.object([]))))
            }
        }
        return schema
    }
}
