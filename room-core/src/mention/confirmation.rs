//! Recognises a reply that only agrees, thanks or waits, in English, Portuguese or Spanish.
//!
//! Anything that it does not know counts as substance: a missed confirmation costs one turn, whereas a
//! request taken for one would be lost.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::prose::{OPAQUE, Prose};

/// Phrases that say nothing more than "yes" or "thanks", without accents or apostrophes.
const AGREEING: &str = "\
    ok|okay|okey|yes|yep|yeah|sure|sure thing|right|alright|all right|agreed|i agree|got it|understood|noted|\
    acknowledged|ack|roger|roger that|copy that|will do|done|deal|confirmed|sounds good|sounds great|looks good|\
    lgtm|makes sense|that makes sense|works for me|good|all good|great|perfect|fine|cool|exactly|of course|\
    no problem|thanks|thank you|many thanks|thanks a lot|you are welcome|youre welcome|to me|too|as well|\
    nothing to add|nothing more to add|nothing else from me|\
    sim|certo|ta|ta bom|ta certo|tudo bem|tudo certo|beleza|blz|combinado|entendido|entendi|anotado|ciente|\
    concordo|de acordo|fechado|feito|pronto|perfeito|otimo|claro|isso|isso mesmo|pode deixar|obrigado|obrigada|\
    muito obrigado|muito obrigada|valeu|de nada|sem problemas|confirmado|faz sentido|nada a acrescentar|\
    si|vale|dale|bueno|bien|muy bien|esta bien|de acuerdo|estoy de acuerdo|listo|hecho|perfecto|genial|recibido|\
    por supuesto|gracias|muchas gracias|sin problema|me parece bien|nada que anadir";

/// Phrases that may go on for a few words, to say for what.
const THANKING: &str =
    "thanks for|thank you for|obrigado pelo|obrigado pela|obrigada pelo|obrigada pela|gracias por";

/// Phrases that may go on likewise, unless it is to `YOU`: waiting for the reader is asking them.
const WAITING: &str = "\
    i will wait|ill wait|we will wait|well wait|will wait|waiting|im waiting|i am waiting|awaiting|standing by|\
    i will stand by|ill stand by|i will hold|ill hold|\
    aguardo|aguardando|vou aguardar|vamos aguardar|vou esperar|fico no aguardo|fico aguardando|no aguardo|\
    fico a disposicao|\
    esperare|esperando|voy a esperar|espero a|espero al|quedo a la espera|a la espera|quedo atento|quedo atenta";
const YOU: &str = "you|your|yours|voce|seu|sua|seus|suas|teu|tua|tu|tus|ti|su|sus|usted";

/// Words that start a new clause, as punctuation does.
const BREAKS: &str =
    "and|but|so|then|while|now|next|also|please|e|mas|entao|agora|favor|y|pero|entonces|ahora|.";

const MAX_TAIL_WORDS: usize = 6;
const MAX_BYTES: usize = 400;

impl Prose {
    pub fn only_confirms(&self) -> bool {
        let text = self.as_str();
        if text.len() > MAX_BYTES || text.contains([OPAQUE, '?', '¿']) {
            return false;
        }
        let mut plain = text.to_owned();
        for mention in self.mentions().into_iter().rev() {
            plain.replace_range(mention.span, " ");
        }
        let plain: String =
            plain.nfd().filter(|c| !is_combining_mark(*c) && !matches!(c, '\'' | '’')).collect();
        let plain = plain.replace(['👍', '👌', '✅'], " ok ");
        let plain = plain.replace(|c: char| !c.is_alphanumeric() && c != ' ', " . ");
        let words: Vec<&str> = plain.split_whitespace().collect();
        let mut clauses = words.split(|word| is_among(BREAKS, word)).filter(|it| !it.is_empty()).peekable();
        clauses.peek().is_some() && clauses.all(confirms)
    }
}

fn confirms<'a>(mut clause: &'a [&'a str]) -> bool {
    while !clause.is_empty() {
        let waiting = after(WAITING, clause).filter(|tail| !tail.iter().any(|word| is_among(YOU, word)));
        if waiting.or(after(THANKING, clause)).is_some_and(|tail| tail.len() <= MAX_TAIL_WORDS) {
            return true;
        }
        let Some(rest) = after(AGREEING, clause) else { return false };
        clause = rest;
    }
    true
}

fn is_among(words: &str, word: &str) -> bool {
    words.split('|').any(|it| it == word)
}

/// What follows the longest of `phrases` that the clause starts with.
fn after<'a>(phrases: &'a str, clause: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let rests =
        phrases.split('|').filter_map(|phrase| clause.strip_prefix(&*phrase.split(' ').collect::<Vec<_>>()));
    rests.min_by_key(|rest| rest.len())
}
