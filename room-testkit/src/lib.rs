//! Fakes and fixtures for Room's tests. Everything here panics when it cannot do its job.
//!
//! ```no_run
//! # async fn example() {
//! use room_testkit::{Answer, Home, Model};
//!
//! let model = Model::start(|_| Answer::text("Hello there.")).await;
//! let home = Home::new(&model).with_canaries();
//! // Run a turn with `home.environment()`, in `home.project()`, and then:
//! model.requests()[0].assert_locked_down();
//! home.assert_nothing_ran();
//! # }
//! ```

mod cli;
mod github;
mod home;
mod model;
mod process;
mod repo;
mod telegram;

pub use cli::Cli;
pub use github::{GitHub, PullRequest};
pub use home::{EMAIL, Home};
pub use model::{Answer, INPUT_TOKENS, Model, OUTPUT_TOKENS, Request};
pub use process::{descendants, is_running, wait_until, wait_until_gone};
pub use repo::Repo;
pub use telegram::{Mishap, Person, Phase, Sent, Telegram};
