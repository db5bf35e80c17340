//! `top`: the status, live.

mod history;
mod view;

use std::collections::HashMap;
use std::io::{IsTerminal, stdout};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use simtick::State;

use crate::interrupt::Interrupt;
use crate::rig::{Rig, Status};
use crate::steer;
use history::History;

const REFRESH: Duration = Duration::from_millis(200);
/// How soon the screen follows a key: the members need a moment to obey it.
const RESPONSE: Duration = Duration::from_millis(20);

struct Top {
    rig: Rig,
    /// The last look at the run, which stays on the screen when that is over.
    status: Status,
    is_over: bool,
    /// By id, each with the cursor into its pacer's trace.
    histories: HashMap<u64, (u64, History)>,
    /// The row whose history is shown.
    selected: usize,
    /// Why the last key did nothing, or why the next run cannot be followed.
    problem: Option<String>,
}

pub fn top(rig: Rig) -> Result<()> {
    ensure!(stdout().is_terminal(), "top needs a terminal; `simtick status` prints the same once");
    let (status, histories) = (rig.status()?, HashMap::new());
    let mut top = Top { rig, status, is_over: false, histories, selected: 0, problem: None };
    let interrupt = Interrupt::catch()?;
    let result = ratatui::try_init()
        .map_err(Into::into)
        .and_then(|mut terminal| top.run(&mut terminal, &interrupt));
    let restored = ratatui::try_restore();
    result.and(restored.map_err(Into::into))
}

impl Top {
    fn run(&mut self, terminal: &mut DefaultTerminal, interrupt: &Interrupt) -> Result<()> {
        while !interrupt.happened() {
            self.refresh()?;
            terminal.draw(|frame| view::draw(frame, self))?;
            let mut redraw_at = Instant::now() + REFRESH;
            while let Some(left) = redraw_at.checked_duration_since(Instant::now())
                && event::poll(left)?
            {
                match event::read()? {
                    Event::Key(key) if is_quit(key) => return Ok(()),
                    Event::Key(key) => self.problem = self.press(key).err().map(|e| e.to_string()),
                    _ => {}
                }
                redraw_at = redraw_at.min(Instant::now() + RESPONSE);
            }
        }
        Ok(())
    }

    fn refresh(&mut self) -> Result<()> {
        if self.is_over {
            self.follow();
        }
        let Some(status) = self.rig.look()? else {
            self.is_over = true;
            return Ok(());
        };
        self.histories.retain(|&id, _| status.pacers.iter().any(|pacer| pacer.id == id));
        for pacer in &status.pacers {
            let (cursor, history) = self.histories.entry(pacer.id).or_default();
            self.rig.read_trace(pacer.id, cursor, |record, missed| history.add(record, missed))?;
        }
        self.status = status;
        self.select(self.selected);
        Ok(())
    }

    /// Moves on to the next run of the same name, if there is one yet.
    fn follow(&mut self) {
        match Rig::find(&self.rig.name) {
            Ok(Some(rig)) => {
                (self.rig, self.is_over, self.problem) = (rig, false, None);
                self.histories.clear();
            }
            Ok(None) => {}
            Err(error) => self.problem = Some(error.to_string()),
        }
    }

    fn select(&mut self, row: usize) {
        self.selected = row.min(self.status.pacers.len().saturating_sub(1));
    }

    fn press(&mut self, key: KeyEvent) -> Result<()> {
        match key.code {
            // Ctrl-S, typed to freeze the screen, must not pause the rig.
            _ if key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT) => {}
            KeyCode::Up | KeyCode::Char('k') => self.select(self.selected.saturating_sub(1)),
            KeyCode::Down | KeyCode::Char('j') => self.select(self.selected + 1),
            KeyCode::Char(key) => steer_by_key(&self.rig, key)?,
            _ => {}
        }
        Ok(())
    }
}

fn is_quit(key: KeyEvent) -> bool {
    let control_c = key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL;
    control_c || matches!(key.code, KeyCode::Char('q') | KeyCode::Esc)
}

fn steer_by_key(rig: &Rig, key: char) -> Result<()> {
    let snapshot = rig.ask(|control| control.snapshot())?;
    let speed = snapshot.requested_speed;
    match key {
        ' ' | 'p' if snapshot.state == State::Paused => steer::resume(rig),
        ' ' | 'p' => steer::steer(rig, |control| control.pause()),
        's' => steer::request_steps(rig, 1),
        '+' | '=' => steer::speed(rig, speed * 2.0),
        '-' if speed.is_finite() => steer::speed(rig, speed / 2.0),
        // Half of what the rig manages, as a power of two, so that halving again leads to 1.
        '-' => steer::speed(rig, (snapshot.recent_speed / 2.0).max(1.0).log2().floor().exp2()),
        '1' => steer::speed(rig, 1.0),
        'm' => steer::speed(rig, f64::INFINITY),
        _ => Ok(()),
    }
}
