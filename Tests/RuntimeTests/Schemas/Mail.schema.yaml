# A Depot needs a value of every kind in order to be a placeholder.
schema: Mail
externalTypes: [Weather, Sole, Route, Postcode, Parcel, Serial, TimeZone, Locale, Calendar]
enums:
  Speed: [slow, fast]
structs:
  Sign: { weather: Weather, speed: Speed, price: Decimal, link: URL, key: UUID, bytes: Data, day: Date, size: Float }
entities:
  Site:
    abstract: true
    attributes: { weather: Weather }
  Depot:
    inherits: Site
    attributes:
      sole: Sole
      route: Route
      postcode: Postcode
      parcel: Parcel
      sign: Sign
      zone: TimeZone
      locale: Locale
      calendar: Calendar
      serial: Serial?
      serials: [Serial]
  Van:
    relationships:
      depot: { to: Depot, inverse: none }
      stops: { to: [Depot], inverse: none }
      safe: { to: "Safe?", inverse: none }
  # Only an optional to-one leads here, so it is never a placeholder.
  Safe:
    attributes: { serial: Serial }
