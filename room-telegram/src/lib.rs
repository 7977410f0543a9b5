//! Room on Telegram.

pub mod api;
pub mod pace;
pub mod text;
