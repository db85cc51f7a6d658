base_url: https://quotes.toscrape.com
key: [author, text]
listing:
  start: /
  next: li.next a
page:
  each: div.quote
  fields:
    text: {css: .text, same_as: schema CreativeWork.text}
    author: {schema: CreativeWork.author}
    tags: {css: a.tag, many: true, min_items: 0}
