//! What `top` draws. In a small window the charts give way first.

use std::time::Duration;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, List, ListState, RenderDirection, Sparkline, SparklineBar};
use simtick::{Activity, monotonic_now};

use super::Top;
use super::history::{INTERVAL, Sample};
use crate::{status, text};

const KEYS: [(&str, &str); 7] = [
    ("q", "quit"),
    ("space", "pause"),
    ("s", "step"),
    ("+ -", "speed"),
    ("1", "real time"),
    ("m", "max"),
    ("↑ ↓", "pacer"),
];

/// Kept for "held by" and a name, so that no column comes and goes as members hold each other.
const ACTIVITY_WIDTH: u16 = 18;
/// Two charts, each with a border and two rows of bars.
const LEAST_CHARTS: u16 = 8;

pub fn draw(frame: &mut Frame, top: &Top) {
    let [head, body, foot] = Layout::vertical([Length(2), Fill(1), Length(1)]).areas(frame.area());
    let rows = top.status.pacers.len() as u16 + 2;
    let charts = match body.height.saturating_sub(rows) {
        left @ LEAST_CHARTS.. => left,
        // A long table scrolls.
        _ if body.height >= 2 * LEAST_CHARTS => LEAST_CHARTS,
        _ => 0,
    };
    let [table, charts] = Layout::vertical([Fill(1), Length(charts)]).areas(body);
    frame.render_widget(headline(top), head);
    draw_table(frame, table, top);
    draw_history(frame, charts, top);
    frame.render_widget(footer(top), foot);
}

fn headline(top: &Top) -> Line<'_> {
    let name = top.rig.name.as_str().bold();
    if top.is_over {
        return Line::from_iter([
            name,
            " is ".into(),
            "over".red(),
            "; waiting for the next run".into(),
        ]);
    }
    let state = top.status.state();
    let color = match state {
        "running" => Color::Green,
        "halted" => Color::Red,
        _ => Color::Yellow,
    };
    let progress = format!(" {}", status::progress(&top.status));
    Line::from_iter([name, " is ".into(), state.fg(color), progress.into()])
}

fn footer(top: &Top) -> Line<'_> {
    match &top.problem {
        Some(problem) => problem.as_str().red().into(),
        None => {
            KEYS.iter().flat_map(|(key, does)| [key.bold(), format!(" {does}  ").dim()]).collect()
        }
    }
}

fn draw_table(frame: &mut Frame, area: Rect, top: &Top) {
    let [titles, rows] = Layout::vertical([Length(1), Fill(1)]).areas(area);
    let table = status::pacers(&top.status, area.width.saturating_sub(ACTIVITY_WIDTH).into());
    let mut lines = table.lines();
    frame.render_widget(lines.next().unwrap_or_default().bold(), titles);
    let lines = lines.zip(&top.status.pacers).map(|(line, pacer)| match pacer.activity {
        _ if top.is_over => line.dim(),
        Activity::Lost | Activity::Halted => line.red(),
        Activity::Held { .. } => line.yellow(),
        _ => line.into(),
    });
    let list = List::new(lines).highlight_style(Style::new().reversed());
    let mut selection = ListState::default().with_selected(Some(top.selected));
    frame.render_stateful_widget(list, rows, &mut selection);
}

fn draw_history(frame: &mut Frame, area: Rect, top: &Top) {
    let Some(pacer) = top.status.pacers.get(top.selected) else { return };
    let Some((_, history)) = top.histories.get(&pacer.id) else { return };
    let columns = area.width.saturating_sub(2);
    let samples: Vec<_> = history.before(monotonic_now()).take(columns.into()).collect();
    let name = text::label(&top.status.pacers, pacer.id);
    let extent = format!(" last {:.0} s ", (INTERVAL * columns.into()).as_secs_f64());
    let chart = |title: String, color: Color, height: &dyn Fn(&Sample) -> f64| {
        let bar = |sample: &Sample| {
            let color = if sample.overrun { Color::Red } else { color };
            SparklineBar::from((height(sample) * 1e3) as u64).style(Style::new().fg(color))
        };
        Sparkline::default()
            .block(Block::bordered().title(title).title(Line::from(extent.clone()).right_aligned()))
            .direction(RenderDirection::RightToLeft)
            .data(samples.iter().map(bar))
            .max(1000)
    };

    let worst = samples.iter().map(|sample| sample.lateness).max().unwrap_or_default();
    let peak = samples.iter().map(Sample::load).fold(0.0, f64::max);
    let [upper, lower] = Layout::vertical([Fill(1); 2]).areas(area);
    // On a logarithmic scale, one stall does not flatten all the rest.
    let magnitude = |lateness: Duration| (lateness.as_secs_f64() * 1e6).ln_1p();
    let title =
        format!(" lateness of {name}: log scale to {}, overruns in red ", text::span(worst));
    let height = |sample: &Sample| magnitude(sample.lateness) / magnitude(worst);
    frame.render_widget(chart(title, Color::Cyan, &height), upper);
    let title = format!(" load of {name}: peak {} ", text::percent(peak));
    frame.render_widget(chart(title, Color::Green, &Sample::load), lower);
}
