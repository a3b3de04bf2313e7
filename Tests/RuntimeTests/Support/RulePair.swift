import LabModels
import RuntimeSupport

enum Rule { case nullify, cascade, deny, noAction }

/// One relationship of a generated model, whatever its cardinality.
struct End<Owner: PersistentObject, Other: PersistentObject> {
    let rule: Rule
    let isToMany: Bool
    let read: (Owner) -> [Other]
    let link: (Owner, Other) -> Void

    init(_ path: ReferenceWritableKeyPath<Owner, Other?>, _ rule: Rule) {
        (self.rule, isToMany) = (rule, false)
        read = { $0[keyPath: path].map { [$0] } ?? [] }
        link = { $0[keyPath: path] = $1 }
    }

    init(_ path: ReferenceWritableKeyPath<Owner, ToMany<Other>>, _ rule: Rule) {
        (self.rule, isToMany) = (rule, true)
        read = { Array($0[keyPath: path]) }
        link = { $0[keyPath: path].append($1) }
    }
}

struct RulePair {
    let left: End<LeftEnd, RightEnd>
    let right: End<RightEnd, LeftEnd>

    init(_ left: End<LeftEnd, RightEnd>, _ right: End<RightEnd, LeftEnd>) { (self.left, self.right) = (left, right) }

    static var all: [RulePair] {
        [
            RulePair(.init(\.oneOneNullifyNullify, .nullify), .init(\.oneOneNullifyNullify, .nullify)),
            RulePair(.init(\.oneOneNullifyCascade, .nullify), .init(\.oneOneNullifyCascade, .cascade)),
            RulePair(.init(\.oneOneNullifyDeny, .nullify), .init(\.oneOneNullifyDeny, .deny)),
            RulePair(.init(\.oneOneNullifyNoAction, .nullify), .init(\.oneOneNullifyNoAction, .noAction)),
            RulePair(.init(\.oneOneCascadeNullify, .cascade), .init(\.oneOneCascadeNullify, .nullify)),
            RulePair(.init(\.oneOneCascadeCascade, .cascade), .init(\.oneOneCascadeCascade, .cascade)),
            RulePair(.init(\.oneOneCascadeDeny, .cascade), .init(\.oneOneCascadeDeny, .deny)),
            RulePair(.init(\.oneOneCascadeNoAction, .cascade), .init(\.oneOneCascadeNoAction, .noAction)),
            RulePair(.init(\.oneOneDenyNullify, .deny), .init(\.oneOneDenyNullify, .nullify)),
            RulePair(.init(\.oneOneDenyCascade, .deny), .init(\.oneOneDenyCascade, .cascade)),
            RulePair(.init(\.oneOneDenyDeny, .deny), .init(\.oneOneDenyDeny, .deny)),
            RulePair(.init(\.oneOneDenyNoAction, .deny), .init(\.oneOneDenyNoAction, .noAction)),
            RulePair(.init(\.oneOneNoActionNullify, .noAction), .init(\.oneOneNoActionNullify, .nullify)),
            RulePair(.init(\.oneOneNoActionCascade, .noAction), .init(\.oneOneNoActionCascade, .cascade)),
            RulePair(.init(\.oneOneNoActionDeny, .noAction), .init(\.oneOneNoActionDeny, .deny)),
            RulePair(.init(\.oneOneNoActionNoAction, .noAction), .init(\.oneOneNoActionNoAction, .noAction)),
            RulePair(.init(\.oneManyNullifyNullify, .nullify), .init(\.oneManyNullifyNullify, .nullify)),
            RulePair(.init(\.oneManyNullifyCascade, .nullify), .init(\.oneManyNullifyCascade, .cascade)),
            RulePair(.init(\.oneManyNullifyDeny, .nullify), .init(\.oneManyNullifyDeny, .deny)),
            RulePair(.init(\.oneManyNullifyNoAction, .nullify), .init(\.oneManyNullifyNoAction, .noAction)),
            RulePair(.init(\.oneManyCascadeNullify, .cascade), .init(\.oneManyCascadeNullify, .nullify)),
            RulePair(.init(\.oneManyCascadeCascade, .cascade), .init(\.oneManyCascadeCascade, .cascade)),
            RulePair(.init(\.oneManyCascadeDeny, .cascade), .init(\.oneManyCascadeDeny, .deny)),
            RulePair(.init(\.oneManyCascadeNoAction, .cascade), .init(\.oneManyCascadeNoAction, .noAction)),
            RulePair(.init(\.oneManyDenyNullify, .deny), .init(\.oneManyDenyNullify, .nullify)),
            RulePair(.init(\.oneManyDenyCascade, .deny), .init(\.oneManyDenyCascade, .cascade)),
            RulePair(.init(\.oneManyDenyDeny, .deny), .init(\.oneManyDenyDeny, .deny)),
            RulePair(.init(\.oneManyDenyNoAction, .deny), .init(\.oneManyDenyNoAction, .noAction)),
            RulePair(.init(\.oneManyNoActionNullify, .noAction), .init(\.oneManyNoActionNullify, .nullify)),
            RulePair(.init(\.oneManyNoActionCascade, .noAction), .init(\.oneManyNoActionCascade, .cascade)),
            RulePair(.init(\.oneManyNoActionDeny, .noAction), .init(\.oneManyNoActionDeny, .deny)),
            RulePair(.init(\.oneManyNoActionNoAction, .noAction), .init(\.oneManyNoActionNoAction, .noAction)),
            RulePair(.init(\.manyManyNullifyNullify, .nullify), .init(\.manyManyNullifyNullify, .nullify)),
            RulePair(.init(\.manyManyNullifyCascade, .nullify), .init(\.manyManyNullifyCascade, .cascade)),
            RulePair(.init(\.manyManyNullifyDeny, .nullify), .init(\.manyManyNullifyDeny, .deny)),
            RulePair(.init(\.manyManyNullifyNoAction, .nullify), .init(\.manyManyNullifyNoAction, .noAction)),
            RulePair(.init(\.manyManyCascadeNullify, .cascade), .init(\.manyManyCascadeNullify, .nullify)),
            RulePair(.init(\.manyManyCascadeCascade, .cascade), .init(\.manyManyCascadeCascade, .cascade)),
            RulePair(.init(\.manyManyCascadeDeny, .cascade), .init(\.manyManyCascadeDeny, .deny)),
            RulePair(.init(\.manyManyCascadeNoAction, .cascade), .init(\.manyManyCascadeNoAction, .noAction)),
            RulePair(.init(\.manyManyDenyNullify, .deny), .init(\.manyManyDenyNullify, .nullify)),
            RulePair(.init(\.manyManyDenyCascade, .deny), .init(\.manyManyDenyCascade, .cascade)),
            RulePair(.init(\.manyManyDenyDeny, .deny), .init(\.manyManyDenyDeny, .deny)),
            RulePair(.init(\.manyManyDenyNoAction, .deny), .init(\.manyManyDenyNoAction, .noAction)),
            RulePair(.init(\.manyManyNoActionNullify, .noAction), .init(\.manyManyNoActionNullify, .nullify)),
            RulePair(.init(\.manyManyNoActionCascade, .noAction), .init(\.manyManyNoActionCascade, .cascade)),
            RulePair(.init(\.manyManyNoActionDeny, .noAction), .init(\.manyManyNoActionDeny, .deny)),
            RulePair(.init(\.manyManyNoActionNoAction, .noAction), .init(\.manyManyNoActionNoAction, .noAction)),
        ]
    }
}
