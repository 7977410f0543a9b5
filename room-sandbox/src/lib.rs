//! Starts Room's child processes, and ends them when the room ends.
//!
//! All of Room's platform-specific code lives in this crate.

mod child;
#[cfg_attr(unix, path = "platform/unix.rs")]
#[cfg_attr(windows, path = "platform/windows.rs")]
mod platform;
mod sandbox;

pub use child::{Child, Environment, Pipes, Program, find_program};
pub use platform::{private_dir, stop_signal, symlink};
pub use sandbox::{Cell, Sandbox};
