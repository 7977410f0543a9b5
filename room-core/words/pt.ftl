## Names and mistakes

days = { $count } dias
did-you-mean = Você quis dizer `{ $meant }`?
there-are-none = Não há nenhum.
choose-from = Escolha entre `{ $names }`.
invalid-name = Um nome tem de 1 a { $most } letras ou dígitos, com um `-` ou `_` entre eles, como `ana-lima`.
name-taken = O nome `{ $name }` já está em uso. Escolha outro.
unknown-conversation = Não há nenhuma conversa `{ $name }` que você possa ver.
to-start-it = Para criá-la, envie `/abrir { $conversation }`.
unknown-participant = Ninguém aqui se chama `{ $name }`.
owner-adds-people = O dono adiciona pessoas com `room token { $name } --role PAPEL`.
name-a-role = Para adicionar a pessoa, indique também um papel, como `--role member`.
is-an-agent = `{ $agent }` é um agente. Altere-o em [agents.{ $agent }] no room.toml.
role-owner = dono
role-approver = aprovador
role-member = membro
role-guest = convidado
role-customer = cliente
not-a-role = Esse papel não existe.
other-role = `{ $person }` já tem o papel { $role }. Mude-o antes: `/papel { $person } PAPEL`.
owner-stays = `owner` hospeda a sala e continua sendo o dono.

## Access

signed-out = Seu token ou sua sessão está ausente, errado ou encerrado. Na máquina da sala, `room open` dá um link de acesso, e `room token NOME`, um token.
link-spent = Este link de acesso já foi usado ou expirou. Gere outro com `room open`.
forbidden = Seu papel ({ $role }) não permite { $action }. Peça ao dono.
to-use = usar `/{ $command }`
to-give-tokens = emitir tokens
to-invite = convidar pessoas
to-see-usage = ver o consumo da sala
to-see-desk = ver o atendimento
to-decide = decidir a aprovação { $id }
to-answer-customers = escrever a clientes
to-forget = apagar um cliente

## Messages and files

empty = A mensagem está vazia. Escreva algo primeiro.
too-long = Uma mensagem pode ter no máximo { $kib } KiB. Envie-a em partes.
too-fast = Você pode enviar { $limit } mensagens por minuto. Tente de novo em { $seconds } s.
unknown-message = Não há essa mensagem que você possa usar aqui. Confira o número em `room log`.
guests-call-by-name = Convidados chamam os agentes pelo nome, não com `@todos`.
agent-is-off = `@{ $name }` está desligado nesta sala e não foi chamado.
mention-slip = Ninguém aqui se chama `@{ $name }`. Você quis dizer `@{ $meant }`?
files-limit = Um arquivo pode ter no máximo { $each } MB, e uma mensagem pode levar { $files } deles, { $all } MB ao todo. Envie menos arquivos, ou menores.
unknown-file = Arquivo não encontrado.
file-not-kept = não guardado
file-too-large = O arquivo não foi guardado: passa de { $mb } MB. Envie um menor.
file-over-quota = O arquivo não foi guardado: o limite de arquivos de hoje foi atingido. Texto continua chegando.
file-not-downloaded = Não foi possível baixar o arquivo do Telegram. Envie-o de novo.
not-transcribed = Não foi possível transcrever o áudio: { $cause }
too-many-voices = há muitos na fila. Ouça-o.

## Turns and limits

could-not-reply = { $agent } não conseguiu responder: { $cause }
not-installed = o programa dele não está instalado.
logged-out = ele não fez login.
out-of-quota = a cota dele acabou. Peça de novo mais tarde, ou chame outro agente.
out-of-quota-until = a cota dele acabou até { $time } de { $day }. Peça de novo depois disso, ou chame outro agente.
prompt-too-long = o pedido é longo demais para o modelo. Envie uma mensagem mais curta.
restarted-twice = a sala reiniciou duas vezes nesse meio-tempo. Peça de novo.
agent-is-gone = { $agent } não está mais na sala.
out-of-time = { $agent } foi parado no limite de { $seconds } s (`limits.turn_seconds`). Peça de novo, ou peça menos.
stopped-by = { $by } parou { $agent }.
nothing-to-add = { $agent } não tinha nada a acrescentar.
replies = { $count ->
    [1] 1 resposta
   *[other] { $count } respostas
}
tokens = { $count } tokens
limit-chain = Os agentes atingiram o limite de { $cap } turnos seguidos (`limits.chain`). Escreva de novo para continuar.
limit-round = Esta mensagem atingiu o limite de { $cap } respostas (`limits.round`). Escreva de novo para continuar.
limit-queue = O limite de { $cap } turnos em espera foi atingido. Deixe-os terminar, ou envie `/parar`.
limit-daily = { $who } atingiu o limite diário de { $cap } (`{ $key }`). Ele zera à meia-noite.
limit-daily-room = A sala atingiu o limite diário de { $cap } (`{ $key }`). Ele zera à meia-noite.
limit-newcomers = Os clientes de primeiro dia já usaram a parte deles de hoje ({ $cap }, um terço de `{ $key }`). Você ainda pode pedir um rascunho a um agente.
limit-customers = Os clientes já usaram a parte deles de hoje ({ $cap }); o resto de `{ $key }` é da equipe. Você ainda pode pedir um rascunho a um agente.

## Commands

not-a-command = `/{ $typed }` não é um comando. Você quis dizer `/{ $meant }`? Para enviar como texto, ponha `\` antes.
argument-names = AGENTE TURNO NOVO-NOME NOME TEXTO CLIENTE DIAS CONVIDADO PAPEL CONVERSA CHAVE VALOR TÓPICO DESTINO MENSAGEM TAREFA PEDIDO
write-it-as = Escreva assim: `{ $usage }`.
approve-takes-no-text = Nada foi enviado. Para mudar o texto, use antes `/editar N TEXTO`.
command-takes-no-files = Arquivos vão com uma mensagem, ou com `/responder`.
not-a-number = Informe o número da aprovação, como está no cartão.
not-days = Informe os dias com um número inteiro, como 7.
stopped = { $count ->
    [0] Nada que você possa parar está em andamento nesta conversa.
    [one] 1 turno parado.
   *[other] { $count } turnos parados.
}
opened = `{ $conversation }` foi aberta.
chat-stays = Esta conversa do Telegram não escreve lá: use o painel, ou envie `/vincular { $conversation }` em um grupo.
you-are = Você é `{ $person }` ({ $role }), em `{ $conversation }`.
your-account = Seu id no Telegram é `{ $account }`.
only-guests-admitted = Só convidados são admitidos, e só em conversas compartilhadas.
admitted = `{ $guest }` agora pode ler e escrever em `{ $conversation }`.
role-given = `{ $person }` agora tem o papel { $role }.
only-telegram-names-change = Um novo nome só vale para um colega ou convidado conhecido por um id do Telegram, como `tg-42`.
revoked = Os tokens, as sessões e o vínculo com o Telegram de `{ $person }` foram encerrados.
host-token-spared = O token em `.room/token` continua valendo: para trocá-lo, apague-o e reinicie a sala.
still-listed = Tire também o id do `.env`, ou o acesso volta quando a sala reiniciar.
removed = `{ $person }` não tem mais acesso à sala. O que escreveu permanece.
now-blocked = As mensagens dessa pessoa serão ignoradas. Para desfazer: `/papel { $person } customer`.
confirm-leaving = Isso tira você da equipe, e só o dono poderia desfazer. Para confirmar, envie `/sair { $person }`.
you-left = Você saiu da sala.
access-ended = Seu acesso a esta sala terminou.
about-all = todos os agentes de uma vez
about-stop = Parar uma tarefa, ou os agentes e as suas tarefas nesta conversa
about-open = Criar uma conversa
about-rename = Dar um título a um tópico
about-merge = Pôr um tópico inteiro dentro de outro
about-move = Mover uma mensagem e sua rodada para um tópico, ou para um novo
about-approve = Aprovar um rascunho ou pedido
about-reject = Recusar um rascunho ou pedido
about-edit = Trocar o texto de um rascunho, ainda por aprovar
about-inbox = Listar quem espera e os chamados abertos
about-history = Mostrar as últimas mensagens de um cliente
about-reply = Enviar suas próprias palavras a um cliente
about-take = Assumir um cliente no lugar do agente
about-release = Devolver um cliente ao agente
about-close = Encerrar a espera e o chamado de um cliente, sem enviar nada
about-resend = Reenviar uma resposta que pode não ter chegado
about-forget = Apagar para sempre os textos e arquivos de um cliente
about-accept = Aceitar um convidado, por alguns dias ou sem prazo
about-admit = Admitir um convidado nesta conversa, com o histórico
about-role = Mudar o papel de alguém
about-revoke = Encerrar os tokens, as sessões e o vínculo de alguém com o Telegram
about-remove = Remover alguém da sala
about-bind = Ligar este grupo do Telegram a uma conversa
about-unbind = Não mostrar mais nada neste grupo do Telegram
about-config = Mostrar as configurações, ou mudar uma
about-propose = Pedir ao dono que mude uma configuração
about-start = Começar
about-join = Pedir para entrar como convidado
about-leave = Sair da sala
about-id = Mostrar seu nome e papel
about-help = Listar agentes e comandos

## Topics and search

unknown-topic = Não há tópico { $id } que você possa ver. `room topics` lista todos.
not-a-topic = Informe o número do tópico, como aparece no painel e em `room topics`.
title-length = Um título tem de 1 a { $most } caracteres.
merge-into-itself = É o mesmo tópico duas vezes. Indique outro para juntar.
already-in-topic = Essa mensagem já está no tópico { $id }.
topics-stay-apart = Eles estão em conversas diferentes, e um tópico fica em uma só.
you-renamed = Tópico { $id } renomeado.
you-merged = O tópico { $from } foi juntado ao tópico { $to }.
you-moved = A mensagem { $message } e sua rodada foram para o tópico { $to }.
point-ruled = Aprovação { $id }: { $ruling }
point-answered = { $by } respondeu ao cliente.
point-approval = A aprovação { $id } aguarda decisão.
point-waiting = O cliente aguarda resposta.
point-ticket = Chamado { $id }: { $text }
search-for-what = Informe uma palavra ou um número para buscar.
search-too-long = Uma busca pode ter { $words } palavras, em { $bytes } bytes. Use menos.

## Settings

config-how = Mude uma com `/config CHAVE VALOR`. `none` a deixa sem valor, e `default` volta ao do room.toml. Programas, caminhos e URLs só se definem no room.toml.
config-changed = (room.toml: { $file })
config-set = `{ $key }` agora é { $value }. Era { $before }.
config-refused = `{ $key }` não foi alterada: { $problem }
config-unknown = `{ $key }` não pode ser mudada aqui. `/config` lista o que pode; programas, caminhos e URLs se definem no room.toml.
you-proposed = O pedido foi enviado ao dono, como aprovação { $id }.
proposal-ended = Sua proposta para `{ $key }`: { $ruling }
config-lapsed = O room.toml mudou, então o `{ $key }` dele passa a valer no lugar do valor definido com `/config`.

## Approvals

unknown-approval = Não há aprovação { $id } que você possa decidir. `/fila` lista o que está esperando.
already-decided = Nada foi feito. Item { $id }: { $ruling }.
see-newer = O novo é o { $id }.
newer-is-coming = Um novo rascunho está sendo escrito.
approved-by = aprovado por { $by }
approved-changed-by = aprovado com mudanças por { $by }
rejected-by = recusado por { $by }
superseded-by = superado ({ $by })
expired = expirado
you-rejected = Item { $id } recusado.
you-edited = Seu texto agora é o item { $id }, e aguarda `/aprovar { $id }`.
you-approved-draft = Rascunho { $id } aprovado. Vai para `{ $customer }`.
you-approved-answer = Item { $id } aprovado. Vai para a base de respostas.
lesson-offered = A aprovação { $id } oferece seu texto para a base de respostas.
entry-format = Escreva a pergunta na primeira linha e a resposta abaixo dela.
not-learned = A entrada não foi incluída na base de respostas: { $cause }
card-draft = Rascunho { $id } para { $customer }
card-setting = Proposta { $id } de { $author }: mudar uma configuração
card-knock = Batida à porta { $id }
card-guest = Pedido de entrada { $id }
card-answer = Incluir na base de respostas? ({ $id })
card-job = A tarefa { $job } de { $author } pode rodar? ({ $id })
card-appeal = { $author } recorre: a tarefa { $job } pode rodar? ({ $id })
card-permission = A tarefa { $job } de { $author } pede uma permissão ({ $id })
card-review = A tarefa { $job } de { $author } pode entrar? ({ $id })
card-ship = Publicar também os commits do anfitrião? ({ $id })
card-author = { $author } propõe:
card-sources = Da base de respostas: { $sources }
card-no-sources = Nenhuma entrada da base de respostas corresponde. Confira cada fato.
card-any-customer = Qualquer cliente poderá receber isto. Tire antes nomes, endereços e dados de pedidos.
card-edit-hint = Para alterar: `/editar { $id } TEXTO`. Responder a este cartão cria uma nota privada.
card-setting-hint = `/editar { $id } VALOR` muda o valor.
card-is-old = Este cartão é antigo demais. `/fila` lista o que está esperando.
card-not-yours = Só a equipe pode decidir isto.
card-days-hint = `/aceitar { $id } DIAS` dá acesso por um prazo.
done = Feito.
button-approve = Aprovar
button-send = Aprovar e enviar
button-reject = Recusar

## Invitations

uninvited = Esse convite é desconhecido, expirou ou foi revogado. Confira-o, ou peça um novo a quem hospeda a sala.
invitation-roles = Um convite é para um convidado, um membro ou um aprovador. Depois da entrada, `/papel NOME dono` dá mais.
invitation-lasts = Um convite dura de 1 minuto a { $days } dias.
unknown-invitation = O convite { $id } não está aberto. `room invite --list` mostra os que estão.
their-invitation-revoked = O convite { $id }, pelo qual essa pessoa entrou, foi revogado.
name-in-plain-letters = Um nome começa com uma letra e tem até 40 caracteres: de a a z, dígitos e hifens. Escolha outro.
name-is-someones = O nome `{ $name }` já tem dono. Escolha outro ou, se for seu, peça a quem hospeda a sala `room open --for { $name }`.
knock = `{ $name }` pede para entrar, com o papel { $role }. Só admita se a tela dessa pessoa mostrar `{ $words }`.
too-many-knocks = Há muita gente batendo à porta. Tente em alguns minutos, ou peça o link a quem hospeda a sala.

## Guests

private = Esta é uma sala privada.
private-may-join = Esta é uma sala privada, e sua mensagem não foi repassada. Envie /entrar para pedir acesso.
join-asked = O dono recebeu seu pedido. A resposta chegará aqui.
join-too-many = Há muitos pedidos de entrada. Tente outro dia.
join-declined = Seu pedido de entrada não foi aceito.
join-request = { $who } (id { $account } no Telegram) pede para entrar como `{ $name }`, com papel de convidado. Poderia ler e escrever em `general`, com o histórico, e chamar os agentes ({ $agents }) para até { $daily } por dia, { $days ->
        [0] sem prazo
        [one] por 1 dia
       *[other] por { $days } dias
    }. Não poderia aprovar nem configurar nada.
join-accepted = { $days ->
    [0] Você entrou.
    [one] Você entrou, por 1 dia.
   *[other] Você entrou, por { $days } dias.
}
you-accepted = { $days ->
    [0] `{ $name }` entrou como convidado. `/remover { $name }` encerra o acesso.
    [one] `{ $name }` entrou como convidado por 1 dia.
   *[other] `{ $name }` entrou como convidado por { $days } dias.
}
guest-reads-along = Essa pessoa lê tudo em `general`, inclusive a sua conversa com os agentes.
join-outdated = Essa conta ou esse nome já está na sala. Envie `/recusar { $id }`.
not-a-guest-request = A aprovação { $id } não é um pedido de entrada. Use `/aprovar { $id }`.
guest-has-no-text = Um pedido de entrada não tem texto a mudar. `/aceitar { $id } DIAS` define o prazo.

## The desk

welcome-customer = Olá! Escreva sua dúvida aqui, e vamos responder.
unknown-customer = Não há cliente `{ $name }`, então nada foi feito. `/fila` lista quem espera.
name-a-customer = Indique o cliente, como em `/fila`, ou envie isto na conversa dele.
no-longer-customer = `{ $name }` não é mais cliente, então nada foi enviado.
reply-to-another = Nada foi enviado. Comece pelo nome deste cliente: `/responder { $here } TEXTO`.
not-taken = Ninguém assumiu `{ $customer }`. Para outro rascunho, peça ao agente em uma nota.
nothing-sent = Nada foi enviado.
saved-as-note = Salvo como nota privada. Para escrever ao cliente: `/responder { $customer } TEXTO`.
went-to-general = Isso foi para a equipe, em `general`. Para escrever ao cliente: `/responder { $customer } TEXTO`.
you-replied = Sua resposta vai para `{ $customer }`.
you-took = `{ $customer }` está com você e não terá mais rascunhos. Responda com `/responder { $customer } TEXTO` e devolva com `/devolver { $customer }`.
was-with = Estava com { $by }.
you-released = O agente volta a fazer rascunhos para `{ $customer }`.
you-closed = `{ $customer }` foi encerrado e, se estava com alguém, volta ao agente. Nada foi enviado.
you-resent = A resposta a `{ $customer }` está sendo reenviada.
reply-overtaken = Nada foi enviado: `{ $customer }` já recebeu uma resposta mais nova. Escreva o que ainda faltar com `/responder` e depois envie `/fechar { $customer }`.
nothing-to-resend = Nenhuma resposta a `{ $customer }` está em dúvida.
history-is-at = A conversa completa com `{ $customer }` está no painel.
history-of = Últimas mensagens com { $customer }
wrote-again = { $customer } escreveu de novo.
answered-meanwhile = { $by } respondeu ao cliente.
taken-by = { $by } assumiu.
released-by = { $by } devolveu ao agente.
closed-by = { $by } encerrou.
ticket-opened = Chamado { $id }, por { $agent }
is-waiting = { $customer } está esperando, sem rascunho
earlier-messages = { $count ->
    [one] … 1 mensagem anterior
   *[other] … { $count } mensagens anteriores
}
waiting-hint = Responda com `/responder { $customer } TEXTO`. Responder a esta mensagem cria uma nota privada.
label-sent = enviada ao cliente
label-note = nota
label-job = Tarefa { $id }
label-edited = editada
label-transcript = áudio
inbox-heading = { $count ->
    [0] Ninguém está esperando.
    [one] 1 cliente está esperando:
   *[other] { $count } clientes estão esperando:
}
inbox-line = - `{ $customer }` · { $time } · { $stage }
inbox-more = - e mais { $count }
inbox-tickets = Chamados abertos ({ $count }): { $tickets }
inbox-first-reply = Tempo típico até a primeira resposta: { $time }.
inbox-unedited = Rascunhos aprovados sem edição: { $unedited } de { $approved }.
reminder = Lembrete. { $list }
stage-drafting = rascunho a caminho
stage-draft = rascunho { $id } aguarda aprovação
stage-taken = com { $by }
stage-unattended = sem rascunho
stage-sending = resposta a caminho
stage-undelivered = a resposta pode não ter chegado
you-forgot = `{ $customer }` está sendo apagado. Cópias que a sala não alcança:
copy-own-chat = A conversa do próprio cliente com o bot, no Telegram.
copy-team-chats = Cartões e notas nas conversas da equipe no Telegram.
copy-answers = { $count ->
    [one] 1 entrada da base de respostas veio desta conversa.
   *[other] { $count } entradas da base de respostas vieram desta conversa.
}
copy-lookups = Outras conversas em que os agentes consultaram essas entradas.
copy-models = O que os provedores dos modelos guardam dos pedidos dos agentes.
copy-rest = Backups de `.room/` e o que a equipe copiou para outras conversas.

## Deliveries

delivery-unconfirmed = A conexão caiu antes de o Telegram confirmar.
delivery-blocked = A pessoa bloqueou o bot.
delivery-refused = O Telegram recusou: { $cause }.
delivery-held = Ainda estava na fila quando a sala iniciou, e ficou retida caso tenha sido enviada antes da restauração de um backup.
fate-unknown = não foi confirmada e pode não ter chegado
fate-lost = não chegou
reply-in-doubt = A resposta a `{ $customer }` { $fate }. { $trouble } `/reenviar { $customer }` a envia de novo; `/fechar { $customer }` deixa como está.
message-in-doubt = Uma mensagem para a conversa { $chat } do Telegram não foi confirmada e não foi reenviada. { $trouble }
gap = Podem faltar algumas mensagens aqui. O painel tem todas.
gap-desk = Podem faltar algumas mensagens aqui. /fila mostra quem está esperando.

## The bot

welcome = Boas-vindas a { $room }. Aqui você é `{ $person }`, como { $role }. O que você escrever vai para `general`, onde todos da sala leem. Chame um agente pelo @nome; /ajuda lista todos.
welcome-desk = Os rascunhos para clientes chegam aqui como cartões.
welcome-jobs = `/construir PEDIDO` inicia uma tarefa de código, e só o dono pode ler o seu pedido.
telegram-link-spent = Este link já foi usado ou expirou. Gere outro no painel.
already-linked = Esta conta já está vinculada a `{ $person }`, então o link não foi usado.
reply-to-what = Isso não foi publicado: a mensagem a que você respondeu não faz parte de uma conversa. Para uma nota sobre um cliente, responda ao cartão dele. Para `general`, envie sem responder.
reply-to-job = Isso não foi publicado: todos o leriam. Para complementar uma tarefa, escreva `/continuar TAREFA PEDIDO`.
edit-ignored = Essa edição não mudou nada: edições não executam comandos. Envie como uma nova mensagem.
bind-in-a-group = Envie isto no próprio grupo ou tópico do Telegram.
bound = Esta conversa agora é uma janela para `{ $conversation }`. Todos aqui leem o que for escrito lá a partir de agora.
bound-to-desk = Esta conversa agora mostra o atendimento. Todos aqui leem as palavras de cada cliente e as notas da equipe a partir de agora.
unbound = Nada mais será mostrado nesta conversa.
group-hint = Uma mensagem daqui não foi repassada: quem a enviou não está na sala, ou nesta conversa. Peça acesso ao dono.
desk-group-hint = Desta conversa só são repassados comandos e respostas a cartões.
bot-cannot-write = O bot não consegue escrever para você no Telegram. Abra a conversa dele, desbloqueie-o se preciso e envie /start.
bot-left-group = O bot não pode mais escrever no grupo { $chat } do Telegram, que foi desvinculado. Adicione o bot de novo e envie /vincular lá.
updates-lost = O bot ficou mais de um dia sem ouvir, e o Telegram guarda as mensagens por 24 horas. As enviadas entre { $from } e { $to } podem ter se perdido.

## Jobs

unknown-job = Não existe a tarefa { $id }. `room jobs` lista as tarefas.
not-a-job = Uma tarefa é indicada pelo número. `/tarefas` lista as abertas.
not-an-agent = Não há agente `{ $name }` para receber a tarefa.
no-coder = Nenhum agente aceita tarefas aqui. Em `[build]` no room.toml, defina `agent` como um que esteja ligado.
no-jobs = Nenhuma tarefa está aberta. `/construir PEDIDO` inicia uma.
too-many-jobs = Você pode ter { $most } tarefas abertas. Espere por algumas, ou use `/parar`.
to-exchange-commits = receber ou enviar commits
to-direct-job = agir sobre uma tarefa de { $author }
conversation-is-private = `{ $conversation }` é privada. Indique uma conversa compartilhada.
job-takes-no-files = Uma tarefa não aceita arquivos. Cole o texto deles, ou faça um commit antes.
job-received = A tarefa { $id } está em andamento.
job-looked-into = { $agent } está examinando a tarefa { $id }.
job-awaits = A tarefa { $id } espera que alguém decida a aprovação { $approval }.
job-uncommitted = A pasta do anfitrião tem alterações sem commit, e as tarefas não as veem.
job-no-check = Não há verificação definida, então o trabalho entra sem verificação.
job-suggestion = Para este projeto, ponha { $lines } em `[build]` no room.toml.
job-unsorted = O agente da história não deu veredito, então a tarefa { $id } roda, e é classificada depois.
job-bad-verdict = A resposta de { $agent } não era o JSON pedido.
job-rejection = O agente da história diz: { $reason }
job-off-topic = Está fora do assunto do projeto.
job-rejected = A tarefa { $id } foi recusada.
job-cancelled = A tarefa { $id } foi cancelada.
job-failed = A tarefa { $id } falhou.
job-kept = O que ela tiver escrito está guardado em `{ $name }`.
job-appeal = `/repetir { $id }` recorre ao dono.
job-appealed = O dono decide se ela pode rodar, como tarefa { $id } (aprovação { $approval }).
job-follow = `/continuar { $id } PEDIDO` leva o trabalho dela adiante.
job-taken-over = A tarefa { $other } a assume.
job-already-undone = A tarefa { $id } já tem o seu desfazer, a tarefa { $other }.
job-follow-later = A tarefa { $id } pode ser continuada depois de terminar.
job-no-answer = O agente não deu resposta.
job-retry = `/repetir { $id }` a retoma.
job-why-or-retry = `/porque { $id }` explica, e `/repetir { $id }` tenta de novo.
job-cannot-retry = A tarefa { $id } está em `{ $stage }`, então não há o que repetir. `/continuar { $id } PEDIDO` a complementa.
job-cannot-undo = A tarefa { $id } não integrou nenhuma mudança própria para desfazer. Desfaça um plano por partes, e um desfazer com um novo `/construir`.
job-cannot-stop = A tarefa { $id } não pode mais ser parada. Depois de integrada, `/desfazer { $id }` a reverte.
job-checked-again = A tarefa { $id } e o ramo estão sendo verificados de novo.
job-stopped-by = { $by } a parou.
jobs-stopped = { $count ->
    [one] 1 tarefa parada.
   *[other] { $count } tarefas paradas.
}
job-ruled = A aprovação dela: { $ruling }.
job-asleep = A tarefa { $id } espera até lá, e continua sozinha.
job-agent-stopped = { $agent } parou antes de terminar.
job-out-of-time = Ela chegou ao limite de { $minutes } min (`build.job_minutes`).
job-no-change = O agente não mudou nada.
job-already-there = Ela não mudaria nada no ramo.
job-overlap = Sua tarefa { $id } e a tarefa { $other } de { $author } mudam { $paths }. As duas continuam, e são mescladas.
job-lacked-lock = A tarefa { $id } mudou { $locks } sem a trava. Ela pega a trava, e roda de novo sobre o ramo atual.
job-push-prompt = Integre estes meus commits. As mensagens deles:
job-push-stale = O ramo mudou o que está sob a trava de { $paths } desde que estes commits saíram dele. Rode `room pull`, faça o rebase e envie de novo.
job-conflicts = A tarefa { $id } conflita com outro trabalho em { $paths }. { $agent } vai resolver.
job-conflicts-again = Ela continua conflitando com outro trabalho em { $paths }.
job-check-failed = A verificação falha com esta mudança.
job-repair = A tarefa { $id } volta para { $agent }.
job-blocked = A tarefa { $id } espera, porque o ramo falha na verificação também sem ela. Ela é tentada de novo quando o ramo mudar.
tip-fails = A verificação já falha em `{ $branch }`, em { $commit }. Só uma tarefa que a conserte pode entrar. Se a própria verificação estiver errada, mude-a no room.toml e reinicie a sala.
job-landed = A tarefa { $id } de { $author } entrou em `{ $branch }` como { $commit }: { $title }.
job-checked = A verificação passou.
job-unchecked = Está sem verificação.
host-updated = A pasta do anfitrião já a tem.
host-elsewhere = A pasta do anfitrião está em outro ramo. Para trazê-la: `{ $command }`
host-uncommitted = A pasta do anfitrião tem alterações sem commit, e ficou como estava. Para trazê-la: `{ $command }`
host-in-the-way = A pasta do anfitrião tem um arquivo que seria sobrescrito, e ficou como estava. Mova esse arquivo, e depois: `{ $command }`
taken-in = `{ $branch }` recebeu os novos commits de { $others }.
job-plan = A tarefa { $id } foi dividida nestas:
job-bad-plan = O agente não deu um plano de 1 a { $most } partes.
job-plan-landed = A tarefa { $id } está pronta: o que entrou não precisou de mais nada.
job-part-failed = Nem todas as partes dela entraram.
job-depended = Ela dependia da tarefa { $other }, que não entrou.
review-of = { $title }: { $paths } (+{ $added } −{ $removed }).
review-guarded = Só o dono deixa entrar uma mudança em { $paths }.
review-ruled = Uma regra desta sala pede uma revisão.
review-asked = { $author } pede uma revisão.
review-unproven = Um agente resolveu um conflito nela, e não há verificação que prove o resultado.
review-how = O diff está na página da tarefa, e em `room jobs { $id }`.
review-by-another = Uma tarefa é revisada por alguém que não seja o autor. Para retirá-la, use `/parar`.
not-editable = A aprovação { $id } é aprovada ou recusada como está.
you-approved-job = { $id } aprovada. A tarefa { $job } continua.
shipping = Enviando o ramo da sala.
shipped = `{ $branch }` publicado em { $commit }.
ship-pull-request = O pull request: { $url }
ship-no-pull-request = Ainda não há pull request para ele.
ship-nothing = `{ $branch }` não tem nada que falte à base no remoto.
ship-lacking = Faltam nele commits de `{ $other }` que conflitam com ele: veja a tarefa da própria sala em `room jobs`.
ship-failed = Nada foi enviado, e nada se perdeu.
ship-unpushed = Publicar `{ $branch }` também publicaria commits que só estão no anfitrião ({ $count }):
title-from-files = { $more ->
    [0] Muda { $path }
   *[other] Muda { $path } e mais { $more }
}
title-undo = Desfaz: { $title }
title-push = { $first } (mais { $more })
title-intake = Mescla { $other } em { $branch }
story-title = História
story-other = Outras mudanças
story-credit = { $author }, tarefa { $id }
about-build = Iniciar uma tarefa de código. `--plan`, `--review` ou o nome de um agente podem vir antes
about-jobs = Listar as tarefas abertas, ou mostrar uma
about-follow = Iniciar uma tarefa que continua outra
about-retry = Rodar uma tarefa de novo a partir do que ela guardou, ou recorrer da recusa
about-undo = Reverter uma tarefa integrada
about-why = Pedir a um agente que explique o que houve com uma tarefa
about-ship = Enviar o ramo da sala, e abrir ou atualizar o pull request
