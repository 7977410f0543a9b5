use room_core::settings::{Profile, Source, Sources};
use room_core::{Role, Settings};

fn route(settings: &Settings, role: Role) -> &str {
    settings.route(role).map_or("", |agent| agent)
}

#[test]
fn profiles_have_their_limits_and_routes() {
    let found = Profile::ALL.map(|profile| {
        let settings = Sources { profile: Some(profile), ..Sources::default() }.settings().unwrap();
        let limits = &settings.limits;
        let routes = [Role::Owner, Role::Customer].map(|role| route(&settings, role)).join("/");
        format!("{} {} {} {routes}", limits.chain, limits.round, limits.daily)
    });
    assert_eq!(found, ["10 12 400 claude/", "6 8 300 /claude", "10 12 400 /"]);
}

#[test]
fn the_file_overrides_its_profile_key_by_key() {
    let settings: Settings =
        "profile = 'support'\r\nlimits.daily = 5\r\n[agents.Claude]\r\nmodel = 'm'\r\n".parse().unwrap();
    assert_eq!((settings.limits.daily, settings.limits.chain, settings.agents.len()), (5, 6, 2));
    let claude = &settings.agents["claude"];
    assert_eq!((claude.model.as_deref(), claude.role.as_str()), (Some("m"), "first reply to customers"));
}

#[test]
fn a_profile_file_stands_alone_under_room_toml() {
    let source = |name: &str, text: &str| Some(Source { name: name.into(), text: text.into() });
    let sources = Sources {
        profile: None,
        profile_file: source("mine.toml", "limits.chain = 2\nlimits.round = 2\nagents.solo.engine = 'codex'"),
        file: source("room.toml", "profile = 'support'\nlimits.round = 3"),
    };
    let settings = sources.settings().unwrap();
    assert_eq!((settings.limits.chain, settings.limits.round, settings.agents.len()), (2, 3, 1));
}

#[test]
fn only_a_profiles_route_moves_to_the_installed_agent() {
    for (toml, installed, expected) in [
        ("", "codex", "codex"),
        ("", "claude", "claude"),
        ("", "neither", "claude"),
        ("routes.owner = 'claude'", "codex", "claude"),
        ("routes.owner = ''", "codex", ""),
        ("agents.claude.enabled = false", "codex", ""),
    ] {
        let mut settings: Settings = toml.parse().unwrap();
        settings.route_to_installed(|agent| *agent == installed);
        assert_eq!(route(&settings, Role::Owner), expected, "{toml} with {installed}");
    }
}

#[test]
fn a_mistake_names_its_line_and_what_was_meant() {
    let reports = [
        "[limits]\n\nchian = 3",
        "[Limits]\nchain = 3",
        "name = 'x'\ndaily = 3",
        "colour = 'red'",
        "profile = 'suport'",
        "language = 'fr'",
        "timezone = 'America/Sao Paulo'",
        "timezone = 'here'",
        "[limits]\ndaily = -1",
        "[limits]\ndaily = '10'",
        "[limits]\nturn_seconds = 0",
        "[limits]\ndaily_usd = -0.5",
        "[limits]\ndaily = 1\ndaily = 2",
        "name = Acme",
        "name = ''",
        "name\u{A0}= 'Acme'",
        "```toml\nname = 'Acme'\n```",
        "name = “Acme”",
        "[agents.claude]\nmodle = 'x'",
        "[agents.claude]\nengine = 'cluade'",
        "[agents.claude]\ntools = 'time'",
        "\n[agents.cluade]\nmodel = 'x'",
        "[agents.'my bot']\nengine = 'claude'",
        "[agents.cluade]\nenabled = false",
        "[agents.all]\nengine = 'claude'",
        "[agents.bot]\nengine = 'claude'\n[agents.Bot]\nengine = 'claude'",
        "[agents.bot]\nengine = 'command'",
        "[agents.bot]\nengine = 'command'\ncommand = 'cat'",
        "[agents.bot]\nengine = 'command'\ncommand = ['cat']\nmodel = 'x'",
        "[agents.claude]\ncommand = ['cat']",
        "[agents.claude]\napi_key_env = 'sk-ant-secret'",
        "[agents.claude]\napi_key = 'sk-ant-secret'",
        "[routes]\nowner = 'cluade'",
        "[routes]\ncustomers = 'claude'",
    ]
    .map(|toml| {
        let error = toml.parse::<Settings>().unwrap_err().to_string();
        assert!(!error.contains("sk-ant"));
        format!("{toml:?}\n{error}")
    });
    insta::assert_snapshot!(reports.join("\n\n"));
}
