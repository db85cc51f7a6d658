# The listings of books.toscrape.com, read as pages of several records.
key: link
locale: en_GB
currency: GBP
page:
  each: article.product_pod
  ignore: [.availability, form]
  fields:
    link: h3 a::attr(href)
    title: //h3/a/@title
    price: {css: .price_color, type: money}
