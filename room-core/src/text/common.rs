//! Words that say little of what a text is about, in English, Portuguese and Spanish.
//!
//! They are listed because they cannot be learnt: in a base of three entries, every word is rare.

use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Grammar, greetings and thanks.
    Filler,
    /// Fits any subject, as `sell` and `where` do. It counts only where nothing else is said.
    Vague,
    Telling,
}

const FILLER: &str = "\
    about actually after again all already also am an and any anybody anyone anything are aren as at be because \
    been before being but by can cannot cant could couldn did didn didnt do does doesn doesnt doing don dont else \
    even ever for from get getting go going got had has hasn have haven having he her here him his how if im in \
    into is isn it its ive just let like ll may maybe me might more must my no nor not now of off on one only or \
    other our out over re really she should so some someone something still such than that thats the their them \
    then there these they thing things this those to too up us ve very was wasn we were what whats which why \
    will with won would yet you your yours \
    afternoon appreciate appreciated ask asking awesome bye cheers cool day dear evening everyone excuse fine \
    folks good goodbye great guys haha hello help helpful hey hi hiya hmm hope kind know lol lot love lovely \
    morning need nevermind nice night oh ok okay perfect please pls possible question questions quick regards \
    see soon sorry sure tell thank thanks think thx understood want wanted well wonder wondering yeah yep yes \
    agora ai ainda algo alguem algum alguma ao aos aqui ate com como da das de dela dele do dos ela elas ele eles \
    em entao essa esse esta estao estar estava este estou eu faco faz fazem fazer foi ha isso isto ja la lhe mais \
    mas meu meus minha minhas muito na nao nas nem nos nossa nosso num numa os ou para pela pelo pode podem \
    podemos poderia por porque posso pra pro quais qual que sao se sem ser seu seus sim so sobre sou sua suas ta \
    tambem te tem temos tenho ter tinha um uma umas uns vai vc vcs voce voces vou \
    abraco ajuda ajudar beleza bem blz boa bom certo consigo desculpa desculpe dia dias dizer duvida entendi \
    favor gente gentileza gostaria legal noite obg obrigada obrigado oi oie ola opa otimo perfeito pergunta \
    pessoal possivel preciso queria quero saber tarde tchau tudo valeu vlw \
    ahora al alguien algun alguna con cual cuales del el ella ellos en es esa ese eso estan estas esto estoy \
    hace hacen hacer hago hasta hay las le les lo los mi mis muy ni pero podria puede pueden puedes puedo si sin \
    son soy su sus tambien tener tenemos tengo tiene tienen tienes tu tus un una unas unos usted ustedes ya yo \
    adios amable ayuda bien buen buena buenas bueno buenos consulta decir disculpa disculpe duda genial gracias \
    gustaria hola luego muchas necesito noches perdon perfecto posible pregunta quiero quisiera saludos tal \
    tardes todo";

const VAGUE: &str = "\
    accept available buy carry find give long make many much offer offers sell selling sells shop store take \
    time use when where who work works \
    aceita aceitam comprar loja oferece oferecem onde quando quanta quantas quanto quantos quem trabalham usar \
    vende vendem vendemos vender \
    acepta aceptan cuando cuanta cuantas cuanto cuantos donde ofrece ofrecen quien tienda venden vendes";

static KINDS: LazyLock<HashMap<&str, Kind>> = LazyLock::new(|| {
    let listed = |list: &'static str, kind| list.split_whitespace().map(move |word| (word, kind));
    listed(FILLER, Kind::Filler).chain(listed(VAGUE, Kind::Vague)).collect()
});

/// `word` is one of [`words`](super::words::words).
pub(crate) fn kind(word: &str) -> Kind {
    match KINDS.get(word) {
        Some(kind) => *kind,
        None if word.len() == 1 || (word.len() == 2 && word.parse::<u8>().is_ok()) => Kind::Filler,
        None => Kind::Telling,
    }
}
