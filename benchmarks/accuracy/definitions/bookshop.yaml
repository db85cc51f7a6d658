key: isbn_13
page:
  within: .module.details
  ignore_text: [ISBN-10, Page Count, Reading Level]
  fields:
    isbn_13: {table: &details '(//ul[li/strong="ISBN-13"])[1]', row: ISBN-13, pattern: '\d{13}', same_as: url}
    title: .details > h2::text
    author: {css: h3.author a, many: true}
    publisher: {table: *details, row: Publisher}
    publication_date: {table: *details, row: Date}
