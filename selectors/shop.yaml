# yaml-language-server: $schema=schema.json
# The sandbox's supplier catalogue. Run it with -a base_url=http://127.0.0.1:PORT.
key: sku
locale: de_DE
currency: EUR

listing:
  start: /catalog
  items: a.card-link
  next: a[rel=next]
  total: p.total

page:
  within: article.product
  fields:
    sku: {css: .sku, pattern: LS-\d+, same_as: url}
    title: {css: .product-title, same_as: listing a.card-link}
    price:
      css: .price
      type: money
      max: 10000
      same_as: [listing .card-price, lowest offers.price]
    old_price: {css: .price-old, type: money, optional: true, struck: true}
    in_stock: {css: .stock, values: {In stock: true, Out of stock: false}}
    characteristics: {table: .characteristics}
    offers:
      table: .offers
      columns:
        Seller: text
        Price: money
        Shipping: {type: money, max: 200}
    description: {css: .description, optional: true}
