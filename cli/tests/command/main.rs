//! The command, run as a user runs it, against rigs whose members are other processes.

#![cfg(target_os = "linux")]

mod check;
mod member;
mod rig;
mod shell;
mod status;
mod steer;
mod top;
mod trace;
mod usage;
