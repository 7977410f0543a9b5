#[derive(Default)]
pub struct Options {
    pub memory: Option<std::path::PathBuf>,
    pub invitation: Option<room_core::api::Invited>,
    pub stops_room: bool,
    pub notices: Option<tokio::sync::mpsc::UnboundedReceiver<String>>,
}

#[derive(Debug, thiserror::Error)]
#[error("The terminal UI is not built yet.")]
pub struct Error;

pub async fn run(_: crate::Client, _: Options) -> Result<(), Error> {
    Err(Error)
}
