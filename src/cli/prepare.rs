pub(super) async fn prepare(
    _: &std::path::Path,
    _: &mut impl FnMut(&str) -> std::io::Result<bool>,
) -> anyhow::Result<()> {
    Ok(())
}
