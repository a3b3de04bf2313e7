# Every rule that rival writers could break together.
schema: League
access: public
entities:
  Club:
    attributes:
      points: { type: Int, default: 0 }
    relationships:
      players: { to: [Player], inverse: club, deleteRule: cascade, ordered: true, minCount: 1, maxCount: 3, silence: min-count-blocks-delete }
      trophies: { to: [Trophy], inverse: club, deleteRule: deny }
      sponsors: { to: [Sponsor], inverse: clubs, ordered: true, maxCount: 2 }
  Player:
    attributes:
      shirt: { type: Int, unique: true }
    relationships:
      club: Club
  Trophy:
    relationships:
      club: Club?
  Sponsor:
    attributes:
      paid: { type: Int, default: 0 }
    relationships:
      clubs: { to: [Club], maxCount: 3 }
