// Lays out the blocks of blocks.py. A string from the JSON is shown as it is, never evaluated.

#let (document: report, colours, fonts) = json(bytes(sys.inputs.data))
#let muted = rgb("#56645f")
#let tones = (concern: rgb("#ae2f2a"), caution: rgb("#825400"), clear: rgb("#0d6e5f"), quiet: muted)

// A word too long for its column may break anywhere.
#let loose(words) = words.replace(regex("\S{20,}"), long => long.text.clusters().join("\u{200b}"))
#let quiet(words) = text(size: 8pt, fill: muted, loose(words))

#set document(title: report.title)
#set text(font: fonts, size: 9pt, lang: "en", fill: rgb("#1a2523"))
#set page(paper: "a4", margin: (x: 17mm, y: 20mm), footer: context text(size: 8pt, fill: muted)[
  #report.title #h(1fr) #counter(page).display("1 of 1", both: true)
])
#show heading.where(level: 1): set text(size: 13pt)
#show heading.where(level: 2): set text(size: 10.5pt)
#show heading: set block(above: 1.8em, below: 0.9em)

#let cell(item, head: false) = {
  let tone = if item.tone == "caution" { none } else { tones.at(item.tone, default: none) }
  set text(weight: "bold") if head or item.tone == "concern"
  set text(fill: tone) if tone != none
  loose(item.text)
  if item.detail != "" [\ #text(size: 6.5pt, weight: "regular", fill: muted, loose(item.detail))]
}

#let figures(item) = {
  set text(size: 7.5pt)
  set table.cell(breakable: false)
  block(breakable: item.rows.len() > 12, {
    table(
      columns: (1.6fr,) + (1fr,) * (item.columns.len() - 1),
      align: (x, _) => if x == 0 { left } else { right },
      stroke: (_, _) => (bottom: 0.5pt + rgb("#dde3df")),
      inset: (x: 2.5pt, y: 4pt),
      table.header(..item.columns.map(cell.with(head: true))),
      ..item.rows.flatten().map(cell),
    )
    for note in item.notes { par(quiet(note)) }
  })
}

#let chart(item) = block(breakable: false, {
  set block(spacing: 0.5em)
  text(size: 8pt, weight: "bold", item.title)
  image(bytes(item.svg), width: 100%, alt: item.title)
  for (name, colour) in item.legend.zip(colours) {
    box[#box(width: 9pt, height: 2pt, baseline: -2pt, fill: rgb(colour)) #text(size: 7.5pt, loose(name))]
    h(8pt, weak: true)
  }
  if item.note != "" { block(quiet(item.note)) }
})

#let show-block(item, level, next: none) = {
  if item.kind == "Section" {
    heading(level: level, loose(item.title))
    for (at, inner) in item.blocks.enumerate() {
      show-block(inner, level + 1, next: item.blocks.at(at + 1, default: none))
    }
  } else if item.kind == "Text" {
    let leads = next != none and next.kind == "Grid"
    block(sticky: leads, if item.quiet { quiet(item.text) } else { loose(item.text) })
  } else if item.kind == "Findings" {
    let row(found) = (text(size: 8pt, weight: "bold", fill: tones.at(found.level), upper(found.level.first()) + found.level.slice(1)), loose(found.text))
    grid(columns: (17mm, 1fr), row-gutter: 1.1em, ..item.items.map(row).flatten())
  } else if item.kind == "Facts" {
    let row((term, words)) = (strong(term), if term == "SHA-256" { raw(words) } else { loose(words) })
    grid(columns: (34mm, 1fr), gutter: 1em, ..item.items.map(row).flatten())
  } else if item.kind == "Grid" {
    figures(item)
  } else if item.kind == "Charts" {
    for pair in item.charts.chunks(2) {
      block(breakable: false, grid(columns: (1fr, 1fr), column-gutter: 8mm, ..pair.map(chart)))
    }
  }
}

#title(report.title)
#text(fill: muted, loose(report.subtitle))
#for section in report.sections { show-block(section, 1) }
