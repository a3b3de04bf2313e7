# All 16 pairs of delete rules on each cardinality. A name gives the left rule and then the right.
schema: Rules
access: public
entities:
  LeftEnd:
    relationships:
      oneOneNullifyNullify: { to: "RightEnd?", inverse: oneOneNullifyNullify, deleteRule: nullify }
      oneOneNullifyCascade: { to: "RightEnd?", inverse: oneOneNullifyCascade, deleteRule: nullify }
      oneOneNullifyDeny: { to: "RightEnd?", inverse: oneOneNullifyDeny, deleteRule: nullify }
      oneOneNullifyNoAction: { to: "RightEnd?", inverse: oneOneNullifyNoAction, deleteRule: nullify }
      oneOneCascadeNullify: { to: "RightEnd?", inverse: oneOneCascadeNullify, deleteRule: cascade }
      oneOneCascadeCascade: { to: "RightEnd?", inverse: oneOneCascadeCascade, deleteRule: cascade }
      oneOneCascadeDeny: { to: "RightEnd?", inverse: oneOneCascadeDeny, deleteRule: cascade }
      oneOneCascadeNoAction: { to: "RightEnd?", inverse: oneOneCascadeNoAction, deleteRule: cascade }
      oneOneDenyNullify: { to: "RightEnd?", inverse: oneOneDenyNullify, deleteRule: deny }
      oneOneDenyCascade: { to: "RightEnd?", inverse: oneOneDenyCascade, deleteRule: deny }
      oneOneDenyDeny: { to: "RightEnd?", inverse: oneOneDenyDeny, deleteRule: deny }
      oneOneDenyNoAction: { to: "RightEnd?", inverse: oneOneDenyNoAction, deleteRule: deny }
      oneOneNoActionNullify: { to: "RightEnd?", inverse: oneOneNoActionNullify, deleteRule: noAction, silence: no-action }
      oneOneNoActionCascade: { to: "RightEnd?", inverse: oneOneNoActionCascade, deleteRule: noAction, silence: no-action }
      oneOneNoActionDeny: { to: "RightEnd?", inverse: oneOneNoActionDeny, deleteRule: noAction, silence: no-action }
      oneOneNoActionNoAction: { to: "RightEnd?", inverse: oneOneNoActionNoAction, deleteRule: noAction, silence: no-action }
      oneManyNullifyNullify: { to: [RightEnd], inverse: oneManyNullifyNullify, deleteRule: nullify }
      oneManyNullifyCascade: { to: [RightEnd], inverse: oneManyNullifyCascade, deleteRule: nullify }
      oneManyNullifyDeny: { to: [RightEnd], inverse: oneManyNullifyDeny, deleteRule: nullify }
      oneManyNullifyNoAction: { to: [RightEnd], inverse: oneManyNullifyNoAction, deleteRule: nullify }
      oneManyCascadeNullify: { to: [RightEnd], inverse: oneManyCascadeNullify, deleteRule: cascade }
      oneManyCascadeCascade: { to: [RightEnd], inverse: oneManyCascadeCascade, deleteRule: cascade }
      oneManyCascadeDeny: { to: [RightEnd], inverse: oneManyCascadeDeny, deleteRule: cascade }
      oneManyCascadeNoAction: { to: [RightEnd], inverse: oneManyCascadeNoAction, deleteRule: cascade }
      oneManyDenyNullify: { to: [RightEnd], inverse: oneManyDenyNullify, deleteRule: deny }
      oneManyDenyCascade: { to: [RightEnd], inverse: oneManyDenyCascade, deleteRule: deny }
      oneManyDenyDeny: { to: [RightEnd], inverse: oneManyDenyDeny, deleteRule: deny }
      oneManyDenyNoAction: { to: [RightEnd], inverse: oneManyDenyNoAction, deleteRule: deny }
      oneManyNoActionNullify: { to: [RightEnd], inverse: oneManyNoActionNullify, deleteRule: noAction, silence: no-action }
      oneManyNoActionCascade: { to: [RightEnd], inverse: oneManyNoActionCascade, deleteRule: noAction, silence: no-action }
      oneManyNoActionDeny: { to: [RightEnd], inverse: oneManyNoActionDeny, deleteRule: noAction, silence: no-action }
      oneManyNoActionNoAction: { to: [RightEnd], inverse: oneManyNoActionNoAction, deleteRule: noAction, silence: no-action }
      manyManyNullifyNullify: { to: [RightEnd], inverse: manyManyNullifyNullify, deleteRule: nullify }
      manyManyNullifyCascade: { to: [RightEnd], inverse: manyManyNullifyCascade, deleteRule: nullify }
      manyManyNullifyDeny: { to: [RightEnd], inverse: manyManyNullifyDeny, deleteRule: nullify }
      manyManyNullifyNoAction: { to: [RightEnd], inverse: manyManyNullifyNoAction, deleteRule: nullify }
      manyManyCascadeNullify: { to: [RightEnd], inverse: manyManyCascadeNullify, deleteRule: cascade, silence: cascade-many-to-many }
      manyManyCascadeCascade: { to: [RightEnd], inverse: manyManyCascadeCascade, deleteRule: cascade, silence: cascade-many-to-many }
      manyManyCascadeDeny: { to: [RightEnd], inverse: manyManyCascadeDeny, deleteRule: cascade, silence: cascade-many-to-many }
      manyManyCascadeNoAction: { to: [RightEnd], inverse: manyManyCascadeNoAction, deleteRule: cascade, silence: cascade-many-to-many }
      manyManyDenyNullify: { to: [RightEnd], inverse: manyManyDenyNullify, deleteRule: deny }
      manyManyDenyCascade: { to: [RightEnd], inverse: manyManyDenyCascade, deleteRule: deny }
      manyManyDenyDeny: { to: [RightEnd], inverse: manyManyDenyDeny, deleteRule: deny }
      manyManyDenyNoAction: { to: [RightEnd], inverse: manyManyDenyNoAction, deleteRule: deny }
      manyManyNoActionNullify: { to: [RightEnd], inverse: manyManyNoActionNullify, deleteRule: noAction, silence: no-action }
      manyManyNoActionCascade: { to: [RightEnd], inverse: manyManyNoActionCascade, deleteRule: noAction, silence: no-action }
      manyManyNoActionDeny: { to: [RightEnd], inverse: manyManyNoActionDeny, deleteRule: noAction, silence: no-action }
      manyManyNoActionNoAction: { to: [RightEnd], inverse: manyManyNoActionNoAction, deleteRule: noAction, silence: no-action }
  RightEnd:
    relationships:
      oneOneNullifyNullify: { to: "LeftEnd?", deleteRule: nullify }
      oneOneNullifyCascade: { to: "LeftEnd?", deleteRule: cascade }
      oneOneNullifyDeny: { to: "LeftEnd?", deleteRule: deny }
      oneOneNullifyNoAction: { to: "LeftEnd?", deleteRule: noAction, silence: no-action }
      oneOneCascadeNullify: { to: "LeftEnd?", deleteRule: nullify }
      oneOneCascadeCascade: { to: "LeftEnd?", deleteRule: cascade }
      oneOneCascadeDeny: { to: "LeftEnd?", deleteRule: deny }
      oneOneCascadeNoAction: { to: "LeftEnd?", deleteRule: noAction, silence: no-action }
      oneOneDenyNullify: { to: "LeftEnd?", deleteRule: nullify }
      oneOneDenyCascade: { to: "LeftEnd?", deleteRule: cascade }
      oneOneDenyDeny: { to: "LeftEnd?", deleteRule: deny }
      oneOneDenyNoAction: { to: "LeftEnd?", deleteRule: noAction, silence: no-action }
      oneOneNoActionNullify: { to: "LeftEnd?", deleteRule: nullify }
      oneOneNoActionCascade: { to: "LeftEnd?", deleteRule: cascade }
      oneOneNoActionDeny: { to: "LeftEnd?", deleteRule: deny }
      oneOneNoActionNoAction: { to: "LeftEnd?", deleteRule: noAction, silence: no-action }
      oneManyNullifyNullify: { to: "LeftEnd?", deleteRule: nullify }
      oneManyNullifyCascade: { to: "LeftEnd?", deleteRule: cascade, silence: cascade-to-parent }
      oneManyNullifyDeny: { to: "LeftEnd?", deleteRule: deny }
      oneManyNullifyNoAction: { to: "LeftEnd?", deleteRule: noAction, silence: no-action }
      oneManyCascadeNullify: { to: "LeftEnd?", deleteRule: nullify }
      oneManyCascadeCascade: { to: "LeftEnd?", deleteRule: cascade, silence: cascade-to-parent }
      oneManyCascadeDeny: { to: "LeftEnd?", deleteRule: deny }
      oneManyCascadeNoAction: { to: "LeftEnd?", deleteRule: noAction, silence: no-action }
      oneManyDenyNullify: { to: "LeftEnd?", deleteRule: nullify }
      oneManyDenyCascade: { to: "LeftEnd?", deleteRule: cascade, silence: cascade-to-parent }
      oneManyDenyDeny: { to: "LeftEnd?", deleteRule: deny }
      oneManyDenyNoAction: { to: "LeftEnd?", deleteRule: noAction, silence: no-action }
      oneManyNoActionNullify: { to: "LeftEnd?", deleteRule: nullify }
      oneManyNoActionCascade: { to: "LeftEnd?", deleteRule: cascade, silence: cascade-to-parent }
      oneManyNoActionDeny: { to: "LeftEnd?", deleteRule: deny }
      oneManyNoActionNoAction: { to: "LeftEnd?", deleteRule: noAction, silence: no-action }
      manyManyNullifyNullify: { to: [LeftEnd], deleteRule: nullify }
      manyManyNullifyCascade: { to: [LeftEnd], deleteRule: cascade, silence: cascade-many-to-many }
      manyManyNullifyDeny: { to: [LeftEnd], deleteRule: deny }
      manyManyNullifyNoAction: { to: [LeftEnd], deleteRule: noAction, silence: no-action }
      manyManyCascadeNullify: { to: [LeftEnd], deleteRule: nullify }
      manyManyCascadeCascade: { to: [LeftEnd], deleteRule: cascade, silence: cascade-many-to-many }
      manyManyCascadeDeny: { to: [LeftEnd], deleteRule: deny }
      manyManyCascadeNoAction: { to: [LeftEnd], deleteRule: noAction, silence: no-action }
      manyManyDenyNullify: { to: [LeftEnd], deleteRule: nullify }
      manyManyDenyCascade: { to: [LeftEnd], deleteRule: cascade, silence: cascade-many-to-many }
      manyManyDenyDeny: { to: [LeftEnd], deleteRule: deny }
      manyManyDenyNoAction: { to: [LeftEnd], deleteRule: noAction, silence: no-action }
      manyManyNoActionNullify: { to: [LeftEnd], deleteRule: nullify }
      manyManyNoActionCascade: { to: [LeftEnd], deleteRule: cascade, silence: cascade-many-to-many }
      manyManyNoActionDeny: { to: [LeftEnd], deleteRule: deny }
      manyManyNoActionNoAction: { to: [LeftEnd], deleteRule: noAction, silence: no-action }
