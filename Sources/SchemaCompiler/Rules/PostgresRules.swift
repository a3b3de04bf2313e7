// The rules for a schema whose `stores` lists `postgres`. Its limits depend on the tables' layout, so the gate checks those.
extension Rule {
    package static let postgresLimit: Rule = Rule("postgres-limit")
    package static let postgresDefault: Rule = Rule("postgres-default")
    package static let postgresRowWidth: Rule = Rule("postgres-row-width", .warning)
    package static let postgresSQL: Rule = Rule("postgres-sql")
}
