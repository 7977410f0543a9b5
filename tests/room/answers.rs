//! The answer base's kinds and its sentence model, from the command line.

use std::fs;

use crate::cli::{project, run};

const SHEET: &str =
    "Question;Answer\r\nWhen are you open?;From 9 to 5.\r\nCan I get a refund?;Within 30 days.\r\n";

#[tokio::test]
async fn a_sheet_or_a_folder_is_searched_and_shown_by_the_doctor() {
    for (path, file, text) in [
        ("FAQ.CSV", "FAQ.CSV", SHEET),
        ("help", "help/shop/all.md", "# When are you open?\nFrom 9.\n# Can I get a refund?\nYes."),
    ] {
        let (project, folder) = project(&format!("profile = 'support'\n[answers]\npath = '{path}'"));
        fs::create_dir_all(folder.path().join("help/shop")).unwrap();
        fs::write(folder.path().join(file), text).unwrap();
        let (status, found) = run(&project, &["answers", "search", "refunds"]).await;
        assert!(status == 0 && found.starts_with("- Can I get a refund?\n"), "{found}");
        let report = run(&project, &["doctor"]).await.1;
        assert!(report.contains(&format!("2 entries in {path}, searched by words\n")), "{report}");
        assert!(!folder.path().join(".room").exists());
    }
}

#[cfg(not(feature = "embeddings"))]
#[tokio::test]
async fn a_model_is_refused_with_the_command_that_installs_its_feature() {
    let (project, _folder) = project("[answers]\nmodel = 'some/model'");
    for args in [&["serve", "--port", "0"][..], &["answers", "search", "hi"], &["doctor"]] {
        let (status, output) = run(&project, args).await;
        assert_eq!(status, 1);
        assert!(output.contains("room.toml, line 2: this build of Room cannot run a model"), "{output}");
        assert!(output.contains("`cargo install --locked --path . --features embeddings`"), "{output}");
    }
}

#[cfg(feature = "embeddings")]
mod model {
    use std::path::Path;

    use room::agents::SentenceModel;
    use room::core::port::Embedder;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpListener;

    use super::*;
    use crate::cli::outcome;

    const ENGLISH: &str = "sentence-transformers/all-MiniLM-L6-v2";

    const BERT: &str = r#"{"model_type": "bert", "vocab_size": 9, "hidden_size": 4, "num_hidden_layers": 1,
        "num_attention_heads": 1, "intermediate_size": 4, "hidden_act": "gelu", "hidden_dropout_prob": 0,
        "max_position_embeddings": 9, "type_vocab_size": 2, "initializer_range": 1, "layer_norm_eps": 1, "pad_token_id": 0}"#;

    /// Fetched once. A second download would link the cache's files anew, under a test that is reading them.
    fn english() -> &'static SentenceModel {
        static MODEL: std::sync::OnceLock<SentenceModel> = std::sync::OnceLock::new();
        MODEL.get_or_init(|| SentenceModel::load(ENGLISH, Path::new(".")).unwrap())
    }

    fn cosine(a: &[f32], b: &[f32]) -> f32 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    #[test]
    #[ignore = "downloads a model: run scripts/test-programs"]
    fn vectors_are_those_of_sentence_transformers() {
        let (model, long) = (english(), "sunny ".repeat(254));
        let texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."];
        let vectors = model.documents(&texts).unwrap();
        // As its documentation's quickstart prints them.
        for (a, b, published) in [(0, 1, 0.6660), (0, 2, 0.1046), (1, 2, 0.1411)] {
            assert!((cosine(&vectors[a], &vectors[b]) - published).abs() < 1e-4);
        }
        // With the two marks around it, that text fills the model's 256 tokens.
        assert_eq!(model.query(&long), model.query(&format!("{long} stadium")));
        assert_ne!(model.query(&long), model.query(&long.replacen("sunny", "", 1)));
    }

    #[tokio::test]
    #[ignore = "downloads a model: run scripts/test-programs"]
    async fn a_cached_model_finds_a_synonym_offline_with_or_without_a_running_room() {
        english();
        let (mut project, folder) =
            project(&format!("profile = 'support'\n[answers]\npath = 'faq.csv'\nmodel = '{ENGLISH}'"));
        fs::write(folder.path().join("faq.csv"), SHEET).unwrap();
        let hub = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        // The models' cache, and nothing else of the real home.
        let cache = std::env::home_dir().unwrap().join(".cache");
        project.environment.insert("XDG_CACHE_HOME".into(), cache.into());
        let own = std::env::vars_os()
            .filter(|(name, _)| ["XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE"].iter().any(|it| name == it));
        project.environment.extend(own);
        project
            .environment
            .insert("HF_ENDPOINT".into(), format!("http://{}", hub.local_addr().unwrap()).into());

        assert!(run(&project, &["doctor"]).await.1.contains(&format!("{ENGLISH} runs on this machine")));
        assert!(!folder.path().join(".room").exists());
        let written = || folder.path().join(".room/answers.vectors").metadata().unwrap().modified().unwrap();
        let search = async |question| run(&project, &["answers", "search", question]).await.1;
        assert!(search("I want my money back").await.starts_with("- Can I get a refund?\n"));
        let (first, _room) = (written(), project.serve().await);
        assert!(search("I want my money back").await.starts_with("- Can I get a refund?\n"));
        assert!(search("Who won the cup?").await.lines().all(|line| !line.ends_with('?')));
        assert_eq!(written(), first);
        hub.set_nonblocking(true).unwrap();
        assert!(hub.accept().is_err());
    }

    #[tokio::test]
    async fn a_download_that_fails_says_why() {
        let (mut project, _folder) = project("[answers]\nmodel = 'some/model'");
        let hub = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = format!("http://{}", hub.local_addr().unwrap());
        project.environment.insert("HF_ENDPOINT".into(), endpoint.into());
        let refuse = async move {
            let (mut socket, mut request) = (hub.accept().await.unwrap().0, Vec::new());
            while !request.ends_with(b"\r\n\r\n") {
                request.push(socket.read_u8().await.unwrap());
            }
            socket.write_all(b"HTTP/1.1 401 Unauthorized\r\ncontent-length: 0\r\n\r\n").await.unwrap();
            String::from_utf8(request).unwrap()
        };
        let mut search = project.room(&["answers", "search", "hi"]);
        let (request, (_, unknown)) = tokio::join!(refuse, outcome(search.env("HF_TOKEN", "made-up")));
        assert!(
            request.contains("/some/model/resolve/main/config.json") && request.contains("Bearer made-up")
        );
        assert!(unknown.contains("Check the name"), "{unknown}");
        let offline = outcome(&mut search).await.1;
        assert!(offline.contains("could not be downloaded (Connection refused"), "{offline}");
    }

    #[test]
    fn a_folder_that_cannot_be_run_says_why() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir_all(folder.path().join("model/1_Pooling")).unwrap();
        let problem = |name| SentenceModel::load(name, folder.path()).err().unwrap();
        assert!(problem("./modle").contains("is neither a folder nor a whole Hugging Face name"));
        assert!(problem("model").contains("has no config.json"));
        for (file, text, expected) in [
            ("config.json", "{", "config.json (EOF while parsing"),
            ("config.json", r#"{"model_type": "mpnet"}"#, "has the architecture \"mpnet\""),
            ("config.json", BERT, "has no tokenizer.json"),
            ("tokenizer.json", "", "has no model.safetensors"),
            ("model.safetensors", "", "tokenizer.json (EOF while parsing"),
            (
                "1_Pooling/config.json",
                r#"{"pooling_mode_max_tokens": true}"#,
                "has the pooling [\"max_tokens\"]",
            ),
            ("modules.json", r#"[{"type": "models.Dense"}]"#, "has the layer \"models.Dense\""),
        ] {
            fs::write(folder.path().join("model").join(file), text).unwrap();
            assert!(problem("model").contains(expected), "{}", problem("model"));
        }
    }
}

#[tokio::test]
async fn a_base_that_breaks_while_the_room_runs_still_serves_and_the_card_says_why() {
    let shop = crate::shop::Shop::open("").await;
    let (path, asked) = (shop.folder.path().join("answers.md"), "Do you sell kites?");
    for (version, account) in [(&b"# Kites\nWe sell kites."[..], 50), (b"# Caf\xe9", 51)] {
        fs::write(&path, version).unwrap();
        shop.telegram.user(account, "Customer").say(asked);
        shop.settle().await;
    }
    let sources = shop.room.owner().approvals().await.unwrap().pop().unwrap().sources.unwrap();
    assert!(sources[0].contains("answers.md is not UTF-8 on line 1") && sources[1] == "Kites", "{sources:?}");
}
