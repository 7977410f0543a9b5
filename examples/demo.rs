//! A room with scripted agents and a dashboard. It needs no account, and keeps nothing.

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    Ok(room::demo::run(room::demo::PORT).await?)
}
