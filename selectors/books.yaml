# yaml-language-server: $schema=schema.json
# Books to Scrape, a site that exists for scraping practice.
base_url: https://books.toscrape.com
key: upc
locale: en_GB
currency: GBP

listing:
  start: /index.html
  items: article.product_pod
  next: li.next a
  total: form.form-horizontal strong:first-of-type

page:
  within: article.product_page
  ignore: [.alert, .product_pod, .product_main .availability]
  fields:
    upc: {table: table, row: UPC, pattern: "[0-9a-f]{16}"}
    title: {css: h1, same_as: listing h3 a::attr(title)}
    category: {css: .breadcrumb li:nth-child(3) a, whole_page: true}
    product_type: {table: table, row: Product Type}
    price: {css: .product_main .price_color, type: money, same_as: listing .price_color}
    price_excl_tax: {table: table, row: Price (excl. tax), type: money, tax: net}
    price_incl_tax:
      table: table
      row: Price (incl. tax)
      type: money
      tax: gross
      same_as: page .product_main .price_color
    tax: {table: table, row: Tax, type: money}
    stock:
      table: table
      row: Availability
      type: integer
      pattern: 'In stock \((\d+) available\)'
      values: {Out of stock: 0, Unavailable: 0}
      same_as: page .product_main .availability
    rating:
      css: .product_main .star-rating::attr(class)
      pattern: star-rating (\w+)
      values: {One: 1, Two: 2, Three: 3, Four: 4, Five: 5}
    reviews: {table: table, row: Number of reviews, type: integer}
    description: {css: "#product_description + p", optional: true}
