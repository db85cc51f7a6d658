# yaml-language-server: $schema=schema.json
# The sandbox's shop that is drawn by JavaScript: python -m ekwscraper.sandbox scriptshop
key: sku
locale: de_DE
currency: EUR

browser:
  listing: {wait_for: .card, scroll: true}
  page: {wait_for: .price}

refresh:
  cursor: .card::attr(data-revision)

listing:
  start: /catalog
  items: .card
  total: p.total

page:
  within: article.product
  fields:
    sku: {css: .sku, pattern: LS-\d+, same_as: url}
    title: {css: .title, same_as: listing .card-link}
    price: {css: .price, type: money, max: 10000, same_as: listing .card-price}
    in_stock: {css: .stock, values: {In stock: true, Out of stock: false}}
