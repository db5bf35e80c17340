//! Columns of text.

use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy)]
pub enum Column {
    Left(&'static str),
    Right(&'static str),
    Hidden,
}

/// A line of titles, and a line a row.
pub fn table<const N: usize>(
    columns: [Column; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let titles = columns.map(|column| match column {
        Column::Left(title) | Column::Right(title) => title.to_owned(),
        Column::Hidden => String::new(),
    });
    let rows: Vec<_> = [titles].into_iter().chain(rows).collect();
    let widths: [_; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].width()).fold(0, usize::max));
    let line = |row: &[String; N]| {
        let cells = (0..N).filter_map(|at| {
            let padding = " ".repeat(widths[at] - row[at].width());
            match columns[at] {
                Column::Left(_) => Some(row[at].clone() + &padding),
                Column::Right(_) => Some(padding + &row[at]),
                Column::Hidden => None,
            }
        });
        Vec::from_iter(cells).join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
