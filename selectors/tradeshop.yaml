# yaml-language-server: $schema=schema.json
# The sandbox's wholesaler behind a login: python -m ekwscraper.sandbox tradeshop
key: sku
locale: ru_RU
currency: RUB

login:
  url: /login
  cookie: sid
  logged_in: a.logout
  heartbeat: /account

listing:
  start: /catalog
  items: .card
  total: p.total

page:
  within: article
  fields:
    sku: {css: .sku, pattern: LS-\d+, same_as: url}
    title: {css: h1, same_as: listing a}
    price: {css: .price, type: money, max: 10000, same_as: [listing b, lowest offers.price]}
    offers:
      table: .offers
      columns:
        Продавец: {type: text, name: seller}
        Цена: {type: money, name: price}
