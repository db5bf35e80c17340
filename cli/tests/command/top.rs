use std::io::{Read, Write};
use std::sync::{Arc, Mutex};
use std::thread;

use pty_process::Size;
use pty_process::blocking::{Command, Pts, Pty, open};
use rustix::process::Signal;
use rustix::termios::{LocalModes, tcgetattr};

use crate::rig::{Rig, ticks};
use crate::shell::{HOSTILE, HOSTILE_AS_TEXT, PROGRAM, Process, eventually};

/// `top` in a terminal, and an emulator that keeps its screen.
struct Window {
    top: Process,
    terminal: Arc<Pty>,
    emulator: Arc<Mutex<vt100::Parser>>,
    /// Keeps the terminal open after `top` has ended.
    _far_end: Pts,
}

impl Window {
    fn open(rig: &Rig, rows: u16, columns: u16) -> Self {
        let (terminal, far_end) = open().unwrap();
        terminal.resize(Size::new(rows, columns)).unwrap();
        let top = Command::new(PROGRAM).args(["top", &rig.name]).spawn_borrowed(&far_end).unwrap();
        let terminal = Arc::new(terminal);
        let emulator = Arc::new(Mutex::new(vt100::Parser::new(50, 200, 0)));
        let (output, screen) = (terminal.clone(), emulator.clone());
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = (&*output).read(&mut bytes) {
                screen.lock().unwrap().process(&bytes[..count]);
            }
        });
        let window = Self { top: Process(top), terminal, emulator, _far_end: far_end };
        eventually(|| window.screen().alternate_screen() && window.screen().hide_cursor());
        window
    }

    fn screen(&self) -> vt100::Screen {
        self.emulator.lock().unwrap().screen().clone()
    }

    #[track_caller]
    fn shows(&self, words: &str) {
        let trimmed = |row: String| row.trim_end().to_owned() + "\n";
        eventually(|| String::from_iter(self.screen().rows(0, 200).map(trimmed)).contains(words));
    }

    fn press(&self, keys: &str) -> &Self {
        (&*self.terminal).write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn ends_cleanly(&mut self) {
        assert!(self.top.ending().success(), "{}", self.screen().contents());
        eventually(|| !self.screen().alternate_screen() && !self.screen().hide_cursor());
        let modes = tcgetattr(&*self.terminal).unwrap().local_modes;
        assert!(modes.contains(LocalModes::ECHO | LocalModes::ICANON | LocalModes::ISIG));
        assert_eq!(self.screen().contents(), "");
    }
}

#[test]
fn keys_step_pause_and_set_the_speed() {
    let rig = Rig::paused("", "");
    let window = Window::open(&rig, 24, 80);
    window.press("sss").shows("is paused at 0.030 s, speed 1\n");
    for (keys, speed) in [("++", "4"), ("---", "0.5"), ("m", "max"), ("-", "1"), ("++1+", "2")] {
        window.press(keys).shows(&format!("speed {speed}\n"));
    }
    window.press(" ").shows("is running");
    window.press("\x13+").shows("speed 4 ");
    assert_eq!(rig.status()["state"], "running");
    window.press(" ").shows("is paused");
    assert_eq!(rig.status()["state"], "paused");
}

#[test]
fn the_history_is_the_selected_pacers() {
    let mut rig = Rig::running("BLOCK=20ms", "");
    let window = Window::open(&rig, 24, 80);
    window.shows("held by plant");
    thread::sleep(std::time::Duration::from_millis(600));
    rig.release(0);
    window.shows("load of plant: peak 100%");
    window.shows("██");
    window.press("\x1b[B").shows("lateness of controller");
    window.press("jjk").shows("lateness of plant");
}

#[test]
fn every_way_out_leaves_the_terminal_clean() {
    let rig = Rig::running("", "");
    for keys in ["q", "\x1b", "\x03"] {
        let mut window = Window::open(&rig, 24, 80);
        window.press(keys);
        window.ends_cleanly();
    }
    for signal in [Signal::INT, Signal::TERM] {
        let mut window = Window::open(&rig, 24, 80);
        window.top.signal(signal);
        window.ends_cleanly();
    }
    assert_eq!(rig.status()["state"], "running");
}

#[test]
fn a_tiny_window_is_no_failure() {
    let rig = Rig::running("", "");
    for (rows, columns) in [(0, 0), (1, 1), (2, 200), (50, 1), (50, 2), (5, 20), (15, 3)] {
        let mut window = Window::open(&rig, rows, columns);
        window.terminal.resize(Size::new(24, 80)).unwrap();
        window.shows("load of plant");
        window.press("q");
        window.ends_cleanly();
    }
}

#[test]
fn a_small_window_still_says_who_holds_whom_and_scrolls() {
    let mut rig = Rig::new(4);
    rig.join("controller", "BLOCK=10ms").join("a", "").join("b", "").join("last", "");
    let window = Window::open(&rig, 6, 40);
    window.shows("held by controller");
    assert!(!window.screen().contents().contains("last"));
    window.press("jjj").shows("last");
}

#[test]
fn it_follows_the_name_into_the_next_run() {
    let rig = Rig::running("", "");
    let (name, window) = (rig.name.clone(), Window::open(&rig, 24, 80));
    window.shows("lateness of plant");
    drop(rig);
    window.shows("waiting for the next run");
    window.press("s").shows("the run of");

    let mut rig = Rig::named(name, 1);
    rig.control().pause().unwrap();
    rig.join("successor", "");
    window.shows("lateness of successor");
    window.press("s").shows("is paused at 0.010 s");
    assert!(!window.screen().contents().contains("plant"));
}

#[test]
fn names_stay_text_on_the_screen() {
    let mut rig = Rig::new(2);
    rig.join(HOSTILE, "");
    let window = Window::open(&rig, 24, 160);
    window.shows(&format!("load of {HOSTILE_AS_TEXT}"));
    assert!(window.screen().contents().lines().nth(3).unwrap().starts_with(HOSTILE_AS_TEXT));
}

#[test]
fn stopping_or_killing_it_holds_up_nobody() {
    let rig = Rig::running("PERIOD=1ms", "");
    let window = Window::open(&rig, 24, 80);
    for signal in [Signal::STOP, Signal::KILL] {
        window.top.signal(signal);
        let before = rig.steps(1).len();
        eventually(|| rig.steps(1).len() > before + 5);
    }
    let steps = rig.steps(0);
    assert_eq!(steps, ticks(1, steps.len() as u64));
}

#[test]
fn without_a_terminal_it_points_to_status() {
    Rig::new(1).run("top").fails(1, "simtick status");
}
