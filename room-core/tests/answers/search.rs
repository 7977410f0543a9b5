//! Which entry a question finds, and whether it matches.

use room_core::MAX_MESSAGE_BYTES;
use room_core::answers::Base;

const ENGLISH: &str = "\
## Opening hours\nQ: When are you open?\nMonday to Friday from 9 to 6, and Saturday morning. Have a good day!
## Shipping\nQ: How long does delivery take?\nQ: Do you ship abroad?\nWe deliver in 3 days. Thanks for waiting.
## Returns\nQ: Can I get a refund?\nSend it back within 30 days, with the receipt.
## Gift cards\nQ: Do you sell gift cards?\nYes, we sell them at the till.
## Payment\nWe take Visa, Mastercard and PayPal.
## Where are you?\nAt 12 Mill Lane.\n";

const PORTUGUESE: &str = "\
## Horário de funcionamento\nP: Que horas vocês abrem?\nDe segunda a sábado, das 9h às 18h. Bom dia!
## Entrega\nP: Qual é o prazo de entrega?\nP: Quanto custa o frete?\nEntregamos em 3 dias úteis.
## Trocas e devoluções\nP: Posso trocar um produto?\nSim, em até 7 dias. Obrigado!
## Formas de pagamento\nAceitamos Pix, boleto e cartão. Não vendemos fiado.\n";

const SPANISH: &str = "\
## Horario\nP: ¿A qué hora abren?\nDe lunes a sábado, de 9 a 18.
## Envíos\nP: ¿Cuánto tarda el envío?\nEnviamos en 3 días. ¡Gracias!
## Devoluciones\nP: ¿Puedo devolver un producto?\nSí, durante 30 días.\n";

const QUESTIONS: &[(&str, &str, &str)] = &[
    (ENGLISH, "what time do you open on saturday?", "Opening hours"),
    (
        ENGLISH,
        "Hi there!\nhope you're well\nwhat time do you OPEN on saturday?\nthanks so much",
        "Opening hours",
    ),
    (
        ENGLISH,
        "hey my sister told me about your lovely place and i wondered if you are open today",
        "Opening hours",
    ),
    (ENGLISH, "wen r u opne", "Opening hours"),
    (ENGLISH, "can it be shipped to Canada?", "Shipping"),
    (ENGLISH, "how long is delivry", "Shipping"),
    (ENGLISH, "I'd like to return these shoes, they don't fit", "Returns"),
    (ENGLISH, "i want a refnud", "Returns"),
    (ENGLISH, "do you take paypal?", "Payment"),
    (ENGLISH, "hello, where are you guys located?", "Where are you?"),
    (PORTUGUESE, "oi, bom dia! vcs abrem no sabado?", "Horário de funcionamento"),
    (PORTUGUESE, "a loja abre domingo?", "Horário de funcionamento"),
    (PORTUGUESE, "qual o HORARIO de vcs", "Horário de funcionamento"),
    (PORTUGUESE, "olá\ntudo bem?\nvocês entregam em Campinas?", "Entrega"),
    (PORTUGUESE, "quanto custa?", "Entrega"),
    (PORTUGUESE, "quero fazer uma devolucao", "Trocas e devoluções"),
    (PORTUGUESE, "posso pagar com pix?", "Formas de pagamento"),
    (SPANISH, "hola buenas tardes, ¿abren los sabados?", "Horario"),
    (SPANISH, "hacen envios a Sevilla?", "Envíos"),
    (SPANISH, "quisiera hacer una devolucion por favor", "Devoluciones"),
    ("## 营业时间\n九点到五点\n## 退货\n三十天内\n", "请问可以退货吗？", "退货"),
];

const NOT_ANSWERED: &[&str] = &[
    "",
    "👍",
    "hello",
    "thanks",
    "Hi, how are you? Thanks so much, have a good day!",
    "do you sell bicycles?",
    "Can I get a haircut?",
    "where is my umbrella?",
    "I have a question, can you help me?",
    "what is the weather like in Paris?",
    "oi, bom dia, tudo bem?",
    "muito obrigado!",
    "vocês vendem bicicletas?",
    "hola, buenos días",
    "muchas gracias",
    "¿venden bicicletas?",
];

fn best(base: &Base, question: &str) -> Option<String> {
    base.search(question, 1).first().filter(|hit| hit.matches).map(|hit| hit.entry.heading.clone())
}

/// The shop's entries among thousands of others.
fn crowded(shop: &str) -> Base {
    let part = |n| format!("## Part {n}\nQ: Do you sell part {n}?\nYes, it is on shelf {}.\n", n % 97);
    Base::parse(&((1000..11_000).map(part).collect::<String>() + shop))
}

#[test]
fn a_rewording_matches_its_entry_among_others_or_alone() {
    for (shop, question, heading) in QUESTIONS {
        let base = Base::parse(shop);
        assert_eq!(best(&base, question).as_deref(), Some(*heading), "{question}");
        let entry = base.entries().iter().find(|entry| entry.heading == *heading).unwrap();
        assert!(best(&Base::parse(&entry.markdown()), question).is_some(), "{question}, alone");
    }
}

#[test]
fn small_talk_and_other_subjects_match_nothing() {
    for shop in [ENGLISH, PORTUGUESE, SPANISH].map(Base::parse) {
        let alone: Vec<_> = shop.entries().iter().map(|entry| Base::parse(&entry.markdown())).collect();
        for (base, question) in
            alone.iter().chain([&shop]).flat_map(|base| NOT_ANSWERED.iter().map(move |it| (base, it)))
        {
            let hits = base.search(question, usize::MAX);
            assert!(!hits.iter().any(|hit| hit.matches), "{question}: {hits:?}");
        }
    }
}

#[test]
fn ten_thousand_entries_change_neither() {
    let base = crowded(ENGLISH);
    for (_, question, heading) in QUESTIONS.iter().filter(|(shop, ..)| *shop == ENGLISH) {
        assert_eq!(best(&base, question).as_deref(), Some(*heading), "{question}");
    }
    for question in NOT_ANSWERED {
        assert_eq!(best(&base, question), None, "{question}");
    }
    assert_eq!(best(&base, "is part 7341 in stock?").as_deref(), Some("Part 7341"));
}

#[test]
fn hits_are_ranked_even_when_none_matches() {
    let base = Base::parse(ENGLISH);
    let hits = base.search("do you sell bicycles?", 3);
    assert_eq!((hits.len(), hits[0].entry.heading.as_str()), (3, "Gift cards"));
    assert!(hits.is_sorted_by(|a, b| 1.0 >= a.score && a.score > b.score && b.score > 0.0), "{hits:?}");
    assert!(base.search("ыыы", 3).is_empty() && base.search("open", 0).is_empty());
    assert!(Base::default().search("open", 3).is_empty());
}

#[test]
fn a_title_outweighs_an_answer_and_equals_keep_their_order() {
    let base = Base::parse("# Coats\nWith boots.\n# Boots\nWith coats.\n# BOOTS\nWith coats.\n# 🦦\n🦦");
    let found: Vec<_> = base.search("boots", 9).iter().map(|hit| hit.entry.heading.as_str()).collect();
    assert_eq!(found, ["Boots", "BOOTS", "Coats"]);
}

#[test]
fn only_the_ends_of_a_long_question_are_read() {
    let (base, pasted) = (Base::parse(ENGLISH), "éclair ".repeat(MAX_MESSAGE_BYTES / 16));
    let ask = |parts: [&str; 3]| best(&base, &parts.join("\n"));
    assert_eq!(ask(["Can I get a refund?", &pasted, &pasted]).as_deref(), Some("Returns"));
    assert_eq!(ask([&pasted, &pasted, "Can I get a refund?"]).as_deref(), Some("Returns"));
    assert_eq!(ask([&pasted, "Can I get a refund?", &pasted]), None);
}
