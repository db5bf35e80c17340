//! Columns of text.

use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy)]
pub enum Column {
    Left(&'static str),
    Right(&'static str),
}

/// A line of titles, and a line a row.
pub fn table<const N: usize>(
    columns: [Column; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let titles = columns.map(|(Column::Left(title) | Column::Right(title))| title.to_owned());
    let rows: Vec<_> = [titles].into_iter().chain(rows).collect();
    let widths: [_; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].width()).fold(0, usize::max));
    let line = |row: &[String; N]| {
        let cells: [_; N] = std::array::from_fn(|at| {
            let padding = " ".repeat(widths[at] - row[at].width());
            match columns[at] {
                Column::Left(_) => row[at].clone() + &padding,
                Column::Right(_) => padding + &row[at],
            }
        });
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
