#![cfg(unix)]

mod child;
#[cfg(target_os = "linux")]
mod linux;
