## Names and mistakes

days = { $count } días
did-you-mean = ¿Quisiste decir `{ $meant }`?
there-are-none = No hay ninguno.
choose-from = Elige entre `{ $names }`.
invalid-name = Un nombre tiene de 1 a { $most } letras o dígitos, con un `-` o `_` entre ellos, como `ana-lima`.
name-taken = El nombre `{ $name }` ya está en uso. Elige otro.
unknown-conversation = No hay ninguna conversación `{ $name }` que puedas ver.
to-start-it = Para crearla, envía `/abrir { $conversation }`.
unknown-participant = Aquí nadie se llama `{ $name }`.
owner-adds-people = El dueño añade personas con `room token { $name } --role ROL`.
name-a-role = Para añadir a la persona, indica también un rol, como `--role member`.
is-an-agent = `{ $agent }` es un agente. Cámbialo en [agents.{ $agent }] de room.toml.
role-owner = dueño
role-approver = aprobador
role-member = miembro
role-guest = invitado
role-customer = cliente
not-a-role = Ese rol no existe.
other-role = `{ $person }` ya tiene el rol { $role }. Cámbialo antes: `/rol { $person } ROL`.
owner-stays = `owner` aloja la sala y sigue siendo su dueño.

## Access

signed-out = Tu token o tu sesión falta, es incorrecto o ha terminado. En la máquina de la sala, `room open` da un enlace de acceso, y `room token NOMBRE`, un token.
link-spent = Este enlace de acceso ya se usó o caducó. Genera otro con `room open`.
forbidden = Tu rol ({ $role }) no permite { $action }. Pídeselo al dueño.
to-use = usar `/{ $command }`
to-give-tokens = emitir tokens
to-invite = invitar a personas
to-see-usage = ver el consumo de la sala
to-see-desk = ver la atención al cliente
to-decide = decidir la aprobación { $id }
to-answer-customers = escribir a clientes
to-forget = borrar a un cliente

## Messages and files

empty = El mensaje está vacío. Escribe algo primero.
too-long = Un mensaje puede tener como máximo { $kib } KiB. Envíalo por partes.
too-fast = Puedes enviar { $limit } mensajes por minuto. Inténtalo de nuevo en { $seconds } s.
unknown-message = No existe ese mensaje, o no puedes usarlo aquí. Revisa su número en `room log`.
guests-call-by-name = Los invitados llaman a los agentes por su nombre, no con `@todos`.
agent-is-off = `@{ $name }` está desactivado en esta sala y no fue llamado.
mention-slip = Aquí nadie se llama `@{ $name }`. ¿Quisiste decir `@{ $meant }`?
files-limit = Un archivo puede tener como máximo { $each } MB, y un mensaje puede llevar { $files }, { $all } MB en total. Envía menos archivos, o más pequeños.
unknown-file = No se encontró el archivo.
file-not-kept = no guardado
file-too-large = El archivo no se guardó: supera los { $mb } MB. Envía uno más pequeño.
file-over-quota = El archivo no se guardó: se alcanzó el límite de archivos de hoy. El texto sigue llegando.
file-not-downloaded = No se pudo descargar el archivo de Telegram. Envíalo de nuevo.
not-transcribed = No se pudo transcribir el audio: { $cause }
too-many-voices = hay demasiados en cola. Escúchalo.

## Turns and limits

could-not-reply = { $agent } no pudo responder: { $cause }
not-installed = su programa no está instalado.
logged-out = no ha iniciado sesión.
out-of-quota = se agotó su cuota. Pídelo más tarde, o llama a otro agente.
out-of-quota-until = se agotó su cuota hasta las { $time } del { $day }. Pídelo entonces, o llama a otro agente.
prompt-too-long = la petición es demasiado larga para su modelo. Envía un mensaje más corto.
restarted-twice = la sala se reinició dos veces entretanto. Pídelo de nuevo.
agent-is-gone = { $agent } ya no está en la sala.
out-of-time = { $agent } fue detenido en el límite de { $seconds } s (`limits.turn_seconds`). Pídelo de nuevo, o pide menos.
stopped-by = { $by } detuvo a { $agent }.
nothing-to-add = { $agent } no tenía nada que añadir.
replies = { $count ->
    [one] 1 respuesta
   *[other] { $count } respuestas
}
tokens = { $count } tokens
limit-chain = Los agentes alcanzaron el límite de { $cap } turnos seguidos (`limits.chain`). Escribe de nuevo para seguir.
limit-round = Este mensaje alcanzó su límite de { $cap } respuestas (`limits.round`). Escribe de nuevo para seguir.
limit-queue = Se alcanzó el límite de { $cap } turnos en espera. Deja que terminen, o envía `/parar`.
limit-daily = { $who } alcanzó el límite diario de { $cap } (`{ $key }`). Se reinicia a medianoche.
limit-daily-room = La sala alcanzó el límite diario de { $cap } (`{ $key }`). Se reinicia a medianoche.
limit-newcomers = Los clientes de primer día ya usaron su parte de hoy ({ $cap }, un tercio de `{ $key }`). Aún puedes pedirle un borrador a un agente.
limit-customers = Los clientes ya usaron su parte de hoy ({ $cap }); el resto de `{ $key }` es del equipo. Aún puedes pedirle un borrador a un agente.

## Commands

not-a-command = `/{ $typed }` no es un comando. ¿Quisiste decir `/{ $meant }`? Para enviarlo como texto, pon `\` delante.
argument-names = AGENTE TURNO NUEVO-NOMBRE NOMBRE TEXTO CLIENTE DÍAS INVITADO ROL CONVERSACIÓN CLAVE VALOR TEMA DESTINO MENSAJE TAREA PEDIDO
write-it-as = Escríbelo así: `{ $usage }`.
approve-takes-no-text = No se envió nada. Para cambiar el texto, usa antes `/editar N TEXTO`.
command-takes-no-files = Los archivos van con un mensaje, o con `/responder`.
not-a-number = Indica el número de la aprobación, como aparece en su tarjeta.
not-days = Indica los días con un número entero, como 7.
stopped = { $count ->
    [0] No hay nada en marcha en esta conversación que puedas detener.
    [one] 1 turno detenido.
   *[other] { $count } turnos detenidos.
}
opened = Se abrió `{ $conversation }`.
chat-stays = Este chat no escribe allí: usa el panel, o envía `/vincular { $conversation }` en un grupo.
you-are = Eres `{ $person }` ({ $role }), en `{ $conversation }`.
your-account = Tu id de Telegram es `{ $account }`.
only-guests-admitted = Solo se admite a invitados, y solo en conversaciones compartidas.
admitted = `{ $guest }` ya puede leer y escribir en `{ $conversation }`.
role-given = `{ $person }` ahora tiene el rol { $role }.
only-telegram-names-change = Un nombre nuevo solo vale para un colega o invitado conocido por un id de Telegram, como `tg-42`.
revoked = Se terminaron los tokens, las sesiones y el vínculo con Telegram de `{ $person }`.
host-token-spared = El token de `.room/token` sigue valiendo: para cambiarlo, bórralo y reinicia la sala.
still-listed = Quita también su id de `.env`, o el acceso volverá al reiniciar la sala.
removed = Se quitó a `{ $person }`. Lo que escribió se queda.
now-blocked = Sus mensajes se ignorarán desde ahora. Para deshacerlo: `/rol { $person } customer`.
confirm-leaving = Eso te quita del equipo, y solo el dueño podría deshacerlo. Para confirmarlo, envía `/salir { $person }`.
you-left = Has salido de la sala.
access-ended = Tu acceso a esta sala ha terminado.
about-all = todos los agentes a la vez
about-stop = Detener una tarea, o a los agentes y tus tareas en esta conversación
about-open = Crear una conversación
about-rename = Poner título a un tema
about-merge = Poner todo un tema dentro de otro
about-move = Mover un mensaje y su ronda a un tema, o a uno nuevo
about-approve = Aprobar un borrador o una solicitud
about-reject = Rechazar un borrador o una solicitud
about-edit = Cambiar el texto de un borrador, aún por aprobar
about-inbox = Listar quién espera y los tickets abiertos
about-history = Mostrar los últimos mensajes de un cliente
about-reply = Enviar tus propias palabras a un cliente
about-take = Hacerse cargo de un cliente en lugar del agente
about-release = Devolver un cliente al agente
about-close = Cerrar la espera y el ticket de un cliente, sin enviar nada
about-resend = Reenviar una respuesta que quizá no llegó
about-forget = Borrar para siempre los textos y archivos de un cliente
about-accept = Aceptar a un invitado, por unos días o sin plazo
about-admit = Admitir a un invitado en esta conversación, con su historial
about-role = Cambiar el rol de alguien
about-revoke = Terminar los tokens, las sesiones y el vínculo de alguien con Telegram
about-remove = Quitar a alguien de la sala
about-bind = Vincular este grupo de Telegram a una conversación
about-unbind = No mostrar nada más en este grupo de Telegram
about-config = Mostrar los ajustes, o cambiar uno
about-propose = Pedir al dueño que cambie un ajuste
about-start = Empezar
about-join = Pedir entrar como invitado
about-leave = Salir de la sala
about-id = Mostrar tu nombre y tu rol
about-help = Listar agentes y comandos

## Topics and search

unknown-topic = No hay un tema { $id } que puedas ver. `room topics` los lista.
not-a-topic = Indica el número del tema, como aparece en el panel y en `room topics`.
title-length = Un título tiene de 1 a { $most } caracteres.
merge-into-itself = Es el mismo tema dos veces. Indica otro con el que unirlo.
already-in-topic = Ese mensaje ya está en el tema { $id }.
topics-stay-apart = Están en conversaciones distintas, y un tema se queda en una.
you-renamed = Tema { $id } renombrado.
you-merged = El tema { $from } se unió al tema { $to }.
you-moved = El mensaje { $message } y su ronda pasaron al tema { $to }.
point-ruled = Aprobación { $id }: { $ruling }
point-answered = { $by } respondió al cliente.
point-approval = La aprobación { $id } espera una decisión.
point-waiting = El cliente espera una respuesta.
point-ticket = Ticket { $id }: { $text }
search-for-what = Indica una palabra o un número para buscar.
search-too-long = Una búsqueda puede tener { $words } palabras, en { $bytes } bytes. Usa menos.

## Settings

config-how = Cambia uno con `/config CLAVE VALOR`. `none` lo deja sin valor, y `default` vuelve al de room.toml. Los programas, rutas y URL solo se definen en room.toml.
config-changed = (room.toml: { $file })
config-set = `{ $key }` ahora es { $value }. Era { $before }.
config-refused = `{ $key }` no se cambió: { $problem }
config-unknown = `{ $key }` no se puede cambiar aquí. `/config` lista lo que sí; los programas, rutas y URL se definen en room.toml.
you-proposed = Se le pidió al dueño, como aprobación { $id }.
proposal-ended = Tu propuesta para `{ $key }`: { $ruling }
config-lapsed = room.toml cambió, así que su `{ $key }` vale ahora en lugar del valor fijado con `/config`.

## Approvals

unknown-approval = No hay ninguna aprobación { $id } que puedas decidir. `/bandeja` lista lo que espera.
already-decided = No se hizo nada. Elemento { $id }: { $ruling }.
see-newer = El nuevo es el { $id }.
newer-is-coming = Se está escribiendo un borrador nuevo.
approved-by = aprobado por { $by }
approved-changed-by = aprobado con cambios por { $by }
rejected-by = rechazado por { $by }
superseded-by = sin efecto ({ $by })
expired = caducado
you-rejected = Elemento { $id } rechazado.
you-edited = Tu texto es ahora el elemento { $id }, y espera `/aprobar { $id }`.
you-approved-draft = Borrador { $id } aprobado. Va para `{ $customer }`.
you-approved-answer = Elemento { $id } aprobado. Va a la base de respuestas.
lesson-offered = La aprobación { $id } ofrece tu texto para la base de respuestas.
entry-format = Escribe la pregunta en la primera línea y la respuesta debajo.
not-learned = La entrada no se añadió a la base de respuestas: { $cause }
card-draft = Borrador { $id } para { $customer }
card-setting = Propuesta { $id } de { $author }: cambiar un ajuste
card-knock = Llamada a la puerta { $id }
card-guest = Solicitud de entrada { $id }
card-answer = ¿Añadir a la base de respuestas? ({ $id })
card-job = ¿Puede ejecutarse la tarea { $job } de { $author }? ({ $id })
card-appeal = { $author } apela: ¿puede ejecutarse la tarea { $job }? ({ $id })
card-permission = La tarea { $job } de { $author } pide un permiso ({ $id })
card-review = ¿Puede entrar la tarea { $job } de { $author }? ({ $id })
card-ship = ¿Publicar también los commits del anfitrión? ({ $id })
card-author = { $author } propone:
card-sources = De la base de respuestas: { $sources }
card-no-sources = Ninguna entrada de la base de respuestas coincide. Comprueba cada dato.
card-any-customer = Cualquier cliente podrá recibir esto. Quita antes nombres, direcciones y datos de pedidos.
card-edit-hint = Para cambiarlo: `/editar { $id } TEXTO`. Responder a esta tarjeta crea una nota privada.
card-setting-hint = `/editar { $id } VALOR` cambia el valor.
card-is-old = Esta tarjeta es demasiado antigua. `/bandeja` lista lo que espera.
card-not-yours = Solo el equipo puede decidir esto.
card-days-hint = `/aceptar { $id } DÍAS` da acceso por un plazo.
done = Hecho.
button-approve = Aprobar
button-send = Aprobar y enviar
button-reject = Rechazar

## Invitations

uninvited = Esa invitación es desconocida, caducó o fue revocada. Revísala, o pide una nueva a quien aloja la sala.
invitation-roles = Una invitación es para un invitado, un miembro o un aprobador. Una vez dentro, `/rol NOMBRE dueño` da más.
invitation-lasts = Una invitación dura de 1 minuto a { $days } días.
unknown-invitation = La invitación { $id } no está abierta. `room invite --list` muestra las que lo están.
their-invitation-revoked = La invitación { $id }, con la que entró, queda revocada.
name-in-plain-letters = Un nombre empieza con una letra y tiene hasta 40 caracteres: de la a a la z, dígitos y guiones. Elige otro.
name-is-someones = El nombre `{ $name }` ya está ocupado. Elige otro o, si es tuyo, pide a quien aloja la sala `room open --for { $name }`.
knock = `{ $name }` pide entrar, con el rol { $role }. Admite solo si su pantalla muestra `{ $words }`.
too-many-knocks = Hay demasiada gente llamando a la puerta. Inténtalo en unos minutos, o pide el enlace a quien aloja la sala.

## Guests

private = Esta es una sala privada.
private-may-join = Esta es una sala privada y tu mensaje no se entregó. Envía /entrar para pedir acceso.
join-asked = El dueño recibió tu solicitud. La respuesta llegará aquí.
join-too-many = Hay demasiadas solicitudes de entrada. Inténtalo otro día.
join-declined = Tu solicitud de entrada no fue aceptada.
join-request = { $who } (id { $account } de Telegram) pide entrar como `{ $name }`, con rol de invitado. Podría leer y escribir en `general`, con su historial, y llamar a los agentes ({ $agents }) para hasta { $daily } al día, { $days ->
        [0] sin plazo
        [one] durante 1 día
       *[other] durante { $days } días
    }. No podría aprobar ni configurar nada.
join-accepted = { $days ->
    [0] Ya estás dentro.
    [one] Ya estás dentro, por 1 día.
   *[other] Ya estás dentro, por { $days } días.
}
you-accepted = { $days ->
    [0] `{ $name }` entró como invitado. `/quitar { $name }` termina el acceso.
    [one] `{ $name }` entró como invitado por 1 día.
   *[other] `{ $name }` entró como invitado por { $days } días.
}
guest-reads-along = Lee todo lo de `general`, incluida tu propia conversación con los agentes.
join-outdated = Esa cuenta o ese nombre ya está en la sala. Envía `/rechazar { $id }`.
not-a-guest-request = La aprobación { $id } no es una solicitud de entrada. Usa `/aprobar { $id }`.
guest-has-no-text = Una solicitud de entrada no tiene texto que cambiar. `/aceptar { $id } DÍAS` fija el plazo.

## The desk

welcome-customer = ¡Hola! Escribe aquí tu consulta y te responderemos.
unknown-customer = No hay ningún cliente `{ $name }`, así que no se hizo nada. `/bandeja` lista quién espera.
name-a-customer = Indica el cliente, como en `/bandeja`, o envía esto en su conversación.
no-longer-customer = `{ $name }` ya no es cliente, así que no se envió nada.
reply-to-another = No se envió nada. Empieza por el nombre de este cliente: `/responder { $here } TEXTO`.
not-taken = Nadie ha tomado a `{ $customer }`. Para otro borrador, pídeselo al agente en una nota.
nothing-sent = No se envió nada.
saved-as-note = Guardado como nota privada. Para escribir al cliente: `/responder { $customer } TEXTO`.
went-to-general = Eso fue al equipo, en `general`. Para escribir al cliente: `/responder { $customer } TEXTO`.
you-replied = Tu respuesta va para `{ $customer }`.
you-took = `{ $customer }` queda contigo y no tendrá más borradores. Responde con `/responder { $customer } TEXTO` y devuélvelo con `/devolver { $customer }`.
was-with = Estaba con { $by }.
you-released = El agente vuelve a redactar para `{ $customer }`.
you-closed = `{ $customer }` queda cerrado y, si estaba con alguien, vuelve al agente. No se envió nada.
you-resent = La respuesta a `{ $customer }` se está reenviando.
reply-overtaken = No se envió nada: `{ $customer }` ya tuvo una respuesta más reciente. Escribe lo que falte con `/responder` y luego envía `/cerrar { $customer }`.
nothing-to-resend = Ninguna respuesta a `{ $customer }` está en duda.
history-is-at = La conversación completa con `{ $customer }` está en el panel.
history-of = Últimos mensajes con { $customer }
wrote-again = { $customer } escribió de nuevo.
answered-meanwhile = { $by } respondió al cliente.
taken-by = { $by } se hizo cargo.
released-by = { $by } lo devolvió al agente.
closed-by = { $by } lo cerró.
ticket-opened = Ticket { $id }, por { $agent }
is-waiting = { $customer } está esperando, sin borrador
earlier-messages = { $count ->
    [one] … 1 mensaje anterior
   *[other] … { $count } mensajes anteriores
}
waiting-hint = Responde con `/responder { $customer } TEXTO`. Responder a este mensaje crea una nota privada.
label-sent = enviado al cliente
label-note = nota
label-job = Tarea { $id }
label-edited = editado
label-transcript = audio
inbox-heading = { $count ->
    [0] Nadie está esperando.
    [one] 1 cliente está esperando:
   *[other] { $count } clientes están esperando:
}
inbox-line = - `{ $customer }` · { $time } · { $stage }
inbox-more = - y { $count } más
inbox-tickets = Tickets abiertos ({ $count }): { $tickets }
inbox-first-reply = Tiempo habitual hasta la primera respuesta: { $time }.
inbox-unedited = Borradores aprobados sin editar: { $unedited } de { $approved }.
reminder = Recordatorio. { $list }
stage-drafting = borrador en camino
stage-draft = el borrador { $id } espera aprobación
stage-taken = con { $by }
stage-unattended = sin borrador
stage-sending = respuesta en camino
stage-undelivered = la respuesta quizá no llegó
you-forgot = Se está borrando a `{ $customer }`. Copias que la sala no alcanza:
copy-own-chat = El chat del propio cliente con el bot, en Telegram.
copy-team-chats = Tarjetas y notas en los chats del equipo en Telegram.
copy-answers = { $count ->
    [one] 1 entrada de la base de respuestas vino de esta conversación.
   *[other] { $count } entradas de la base de respuestas vinieron de esta conversación.
}
copy-lookups = Otras conversaciones en las que los agentes consultaron esas entradas.
copy-models = Lo que los proveedores de los modelos guarden de las peticiones de los agentes.
copy-rest = Copias de seguridad de `.room/` y lo que el equipo copió en otras conversaciones.

## Deliveries

delivery-unconfirmed = La conexión se cortó antes de que Telegram lo confirmara.
delivery-blocked = La persona bloqueó el bot.
delivery-refused = Telegram lo rechazó: { $cause }.
delivery-held = Seguía en cola al iniciar la sala, y queda retenida por si se envió antes de restaurar una copia de seguridad.
fate-unknown = no está confirmada y quizá no llegó
fate-lost = no llegó
reply-in-doubt = La respuesta a `{ $customer }` { $fate }. { $trouble } `/reenviar { $customer }` la envía de nuevo; `/cerrar { $customer }` la deja así.
message-in-doubt = Un mensaje al chat { $chat } de Telegram no está confirmado y no se reenvió. { $trouble }
gap = Puede que falten algunos mensajes aquí. El panel los tiene todos.
gap-desk = Puede que falten algunos mensajes aquí. /bandeja muestra quién espera.

## The bot

welcome = Te damos la bienvenida a { $room }. Aquí eres `{ $person }`, como { $role }. Lo que escribas va a `general`, donde lo leen todos en la sala. Llama a un agente por su @nombre; /ayuda los lista.
welcome-desk = Los borradores para clientes llegan aquí como tarjetas.
welcome-jobs = `/construir PEDIDO` inicia una tarea de código, y solo el dueño puede leer tu pedido.
telegram-link-spent = Este enlace ya se usó o caducó. Genera otro en el panel.
already-linked = Esta cuenta ya está vinculada a `{ $person }`, así que el enlace no se usó.
reply-to-what = Eso no se publicó: el mensaje al que respondiste no forma parte de una conversación. Para una nota sobre un cliente, responde a su tarjeta. Para `general`, envíalo sin responder.
reply-to-job = Eso no se publicó: todos lo habrían leído. Para añadir algo a una tarea, escribe `/continuar TAREA PEDIDO`.
edit-ignored = Esa edición no cambió nada: las ediciones no ejecutan comandos. Envíalo como mensaje nuevo.
bind-in-a-group = Envía esto en el propio grupo o tema de Telegram.
bound = Este chat es ahora una ventana a `{ $conversation }`. Todos aquí leen lo que se escriba allí desde ahora.
bound-to-desk = Este chat muestra ahora la atención al cliente. Todos aquí leen las palabras de cada cliente y las notas del equipo desde ahora.
unbound = Ya no se mostrará nada en este chat.
group-hint = Un mensaje de aquí no se entregó: quien lo envió no está en la sala, o en esta conversación. Pide acceso al dueño.
desk-group-hint = De este chat solo se entregan los comandos y las respuestas a tarjetas.
bot-cannot-write = El bot no puede escribirte en Telegram. Abre su chat, desbloquéalo si hace falta y envía /start.
bot-left-group = El bot ya no puede escribir en el grupo { $chat } de Telegram, que queda desvinculado. Añade el bot de nuevo y envía /vincular allí.
updates-lost = El bot estuvo más de un día sin escuchar, y Telegram guarda los mensajes 24 horas. Los enviados entre { $from } y { $to } pueden haberse perdido.

## Jobs

unknown-job = No existe la tarea { $id }. `room jobs` las enumera.
not-a-job = Una tarea se indica por su número. `/tareas` enumera las abiertas.
not-an-agent = No hay ningún agente `{ $name }` al que dar la tarea.
no-coder = Ningún agente acepta tareas aquí. En `[build]` de room.toml, pon en `agent` uno que esté activado.
no-jobs = No hay tareas abiertas. `/construir PEDIDO` inicia una.
too-many-jobs = Puedes tener { $most } tareas abiertas. Espera a algunas, o usa `/parar`.
to-exchange-commits = recibir o enviar commits
to-direct-job = actuar sobre una tarea de { $author }
conversation-is-private = `{ $conversation }` es privada. Indica una conversación compartida.
job-takes-no-files = Una tarea no acepta archivos. Pega su texto, o haz un commit antes.
job-received = La tarea { $id } está en marcha.
job-looked-into = { $agent } está examinando la tarea { $id }.
job-awaits = La tarea { $id } espera a que alguien decida la aprobación { $approval }.
job-uncommitted = La carpeta del anfitrión tiene cambios sin commit, y las tareas no los ven.
job-no-check = No hay comprobación definida, así que el trabajo entra sin comprobar.
job-suggestion = Para este proyecto, pon { $lines } en `[build]` de room.toml.
job-unsorted = El agente de la historia no dio veredicto, así que la tarea { $id } se ejecuta, y se clasifica después.
job-bad-verdict = La respuesta de { $agent } no era el JSON pedido.
job-rejection = El agente de la historia dice: { $reason }
job-off-topic = Está fuera del tema del proyecto.
job-rejected = La tarea { $id } fue rechazada.
job-cancelled = La tarea { $id } fue cancelada.
job-failed = La tarea { $id } falló.
job-kept = Lo que haya escrito está guardado en `{ $name }`.
job-appeal = `/reintentar { $id }` apela al dueño.
job-appealed = El dueño decide si puede ejecutarse, como tarea { $id } (aprobación { $approval }).
job-follow = `/continuar { $id } PEDIDO` sigue con su trabajo.
job-taken-over = La tarea { $other } la asume.
job-already-undone = La tarea { $id } ya tiene su deshacer, la tarea { $other }.
job-follow-later = La tarea { $id } se puede continuar cuando termine.
job-no-answer = Su agente no dio respuesta.
job-retry = `/reintentar { $id }` la retoma.
job-why-or-retry = `/porque { $id }` lo explica, y `/reintentar { $id }` lo intenta de nuevo.
job-cannot-retry = La tarea { $id } está en `{ $stage }`, así que no hay nada que reintentar. `/continuar { $id } PEDIDO` la amplía.
job-cannot-undo = La tarea { $id } no integró ningún cambio propio que deshacer. Deshaz un plan por partes, y un deshacer con un nuevo `/construir`.
job-cannot-stop = La tarea { $id } ya no se puede detener. Una vez integrada, `/deshacer { $id }` la revierte.
job-checked-again = La tarea { $id } y la rama se están comprobando de nuevo.
job-stopped-by = { $by } la detuvo.
jobs-stopped = { $count ->
    [one] 1 tarea detenida.
   *[other] { $count } tareas detenidas.
}
job-ruled = Su aprobación: { $ruling }.
job-asleep = La tarea { $id } espera hasta entonces, y sigue sola.
job-agent-stopped = { $agent } se detuvo antes de terminar.
job-out-of-time = Llegó al límite de { $minutes } min (`build.job_minutes`).
job-no-change = Su agente no cambió nada.
job-already-there = No cambiaría nada en la rama.
job-overlap = Tu tarea { $id } y la tarea { $other } de { $author } cambian { $paths }. Ambas siguen, y se fusionan.
job-lacked-lock = La tarea { $id } cambió { $locks } sin el bloqueo. Toma el bloqueo, y se ejecuta de nuevo sobre la rama actual.
job-push-prompt = Integra estos commits míos. Sus mensajes:
job-push-stale = La rama cambió lo que está bajo el bloqueo de { $paths } desde que estos commits salieron de ella. Ejecuta `room pull`, haz el rebase y envíalos de nuevo.
job-conflicts = La tarea { $id } choca con otro trabajo en { $paths }. { $agent } lo resolverá.
job-conflicts-again = Sigue chocando con otro trabajo en { $paths }.
job-check-failed = La comprobación falla con este cambio.
job-repair = La tarea { $id } vuelve a { $agent }.
job-blocked = La tarea { $id } espera, porque la rama falla la comprobación también sin ella. Se intenta de nuevo cuando la rama cambie.
tip-fails = La comprobación ya falla en `{ $branch }`, en { $commit }. Solo puede entrar una tarea que la arregle. Si la comprobación misma está mal, cámbiala en room.toml y reinicia la sala.
job-landed = La tarea { $id } de { $author } entró en `{ $branch }` como { $commit }: { $title }.
job-checked = La comprobación pasó.
job-unchecked = Está sin comprobar.
host-updated = La carpeta del anfitrión ya la tiene.
host-elsewhere = La carpeta del anfitrión está en otra rama. Para traerla: `{ $command }`
host-uncommitted = La carpeta del anfitrión tiene cambios sin commit, y quedó como estaba. Para traerla: `{ $command }`
host-in-the-way = La carpeta del anfitrión tiene un archivo que se sobrescribiría, y quedó como estaba. Mueve ese archivo, y luego: `{ $command }`
taken-in = `{ $branch }` recibió los nuevos commits de { $others }.
job-plan = La tarea { $id } se dividió en estas:
job-bad-plan = Su agente no dio un plan de 1 a { $most } partes.
job-plan-landed = La tarea { $id } está lista: lo que entró no necesitó más.
job-part-failed = No entraron todas sus partes.
job-depended = Dependía de la tarea { $other }, que no entró.
review-of = { $title }: { $paths } (+{ $added } −{ $removed }).
review-guarded = Solo el dueño deja entrar un cambio en { $paths }.
review-ruled = Una regla de esta sala pide una revisión.
review-asked = { $author } pide una revisión.
review-unproven = Un agente resolvió un conflicto en ella, y no hay comprobación que pruebe el resultado.
review-how = El diff está en la página de la tarea, y en `room jobs { $id }`.
review-by-another = Una tarea la revisa alguien que no sea su autor. Para retirarla, usa `/parar`.
not-editable = La aprobación { $id } se aprueba o se rechaza tal como está.
you-approved-job = { $id } aprobada. La tarea { $job } sigue.
shipping = Enviando la rama de la sala.
shipped = `{ $branch }` publicada en { $commit }.
ship-pull-request = El pull request: { $url }
ship-no-pull-request = Aún no hay pull request para ella.
ship-nothing = `{ $branch }` no tiene nada que le falte a la base en el remoto.
ship-lacking = Le faltan commits de `{ $other }` que chocan con ella: mira la tarea de la propia sala en `room jobs`.
ship-failed = No se envió nada, y nada se perdió.
ship-unpushed = Publicar `{ $branch }` también publicaría commits que solo están en el anfitrión ({ $count }):
title-from-files = { $more ->
    [0] Cambia { $path }
   *[other] Cambia { $path } y { $more } más
}
title-undo = Deshace: { $title }
title-push = { $first } (y { $more } más)
title-intake = Fusiona { $other } en { $branch }
story-title = Historia
story-other = Otros cambios
story-credit = { $author }, tarea { $id }
about-build = Iniciar una tarea de código. `--plan`, `--review` o el nombre de un agente pueden ir antes
about-jobs = Enumerar las tareas abiertas, o mostrar una
about-follow = Iniciar una tarea que continúa otra
about-retry = Ejecutar de nuevo una tarea desde lo que guardó, o apelar su rechazo
about-undo = Revertir una tarea integrada
about-why = Pedir a un agente que explique qué pasó con una tarea
about-ship = Enviar la rama de la sala, y abrir o actualizar su pull request
