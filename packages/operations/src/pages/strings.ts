import type { Strings } from '@poppy-kit/core'

type Key = `operation.${
  | 'proposed'
  | 'in_progress'
  | 'succeeded'
  | 'failed'
  | 'cancelled'
  | 'expired'
  | 'changed'
  | 'valid_for'
  | 'user_only'
  | 'confirm'
  | 'cancel'
  | 'running'
  | 'refresh'
  | 'ask_agent'
  | 'requested'
  | 'nothing_done'
  | 'awaiting'
  | 'awaiting_help'
  | 'not_approved'
  | 'expired_help'
  | 'rejected'
  | 'home'
  | 'continue'}`

export const strings: Strings<Key> = {
  en: {
    'operation.proposed': 'Confirm this action',
    'operation.in_progress': 'In progress',
    'operation.succeeded': 'Done',
    'operation.failed': 'Not completed',
    'operation.cancelled': 'Cancelled',
    'operation.expired': 'Expired',
    'operation.changed': 'The terms have changed. Read them again before you confirm.',
    'operation.valid_for': 'Nothing has been done yet. These terms hold for {minutes} min.',
    'operation.user_only': 'The user must approve this in person.',
    'operation.confirm': 'Confirm',
    'operation.cancel': 'Cancel',
    'operation.running': 'The action has started, and its outcome is not known yet. It will not be done twice.',
    'operation.refresh': 'Check again',
    'operation.ask_agent': 'Your agent can find out how it ends.',
    'operation.requested': 'What was asked for:',
    'operation.nothing_done': 'Nothing was done.',
    'operation.awaiting': 'Waiting for approval',
    'operation.awaiting_help':
      'Nothing has been done yet. Approve this action in your agent, and then submit it again.',
    'operation.continue': 'Continue',
    'operation.rejected': 'The site did not accept this request. Ask your agent what to do next.',
    'operation.home': 'Go to {site}',
    'operation.not_approved':
      'This action is not approved yet, or its approval no longer applies. Approve it in your agent first.',
    'operation.expired_help': 'If you still want this, ask your agent to request it again.',
  },
  ca: {
    'operation.proposed': 'Confirma aquesta acció',
    'operation.in_progress': 'En curs',
    'operation.succeeded': 'Fet',
    'operation.failed': "No s'ha completat",
    'operation.cancelled': "S'ha cancel·lat",
    'operation.expired': 'Ha caducat',
    'operation.changed': 'Les condicions han canviat. Torna-les a llegir abans de confirmar.',
    'operation.valid_for': "Encara no s'ha fet res. Aquestes condicions es mantenen durant {minutes} min.",
    'operation.user_only': "L'usuari ho ha d'aprovar personalment.",
    'operation.confirm': 'Confirma',
    'operation.cancel': 'Cancel·la',
    'operation.running': "L'acció ha començat i encara no se'n sap el resultat. No es farà dues vegades.",
    'operation.refresh': 'Torna-ho a comprovar',
    'operation.ask_agent': 'El teu agent pot consultar com acaba.',
    'operation.requested': "Què s'havia demanat:",
    'operation.nothing_done': "No s'ha fet res.",
    'operation.awaiting': "Pendent d'aprovació",
    'operation.awaiting_help': "Encara no s'ha fet res. Aprova aquesta acció al teu agent i torna-la a enviar.",
    'operation.continue': 'Continua',
    'operation.rejected': 'El lloc no ha acceptat aquesta sol·licitud. Pregunta al teu agent com continuar.',
    'operation.home': 'Ves a {site}',
    'operation.not_approved':
      'Aquesta acció encara no està aprovada, o l’aprovació ja no és vàlida. Aprova-la primer al teu agent.',
    'operation.expired_help': 'Si encara ho vols, demana al teu agent que ho torni a sol·licitar.',
  },
  es: {
    'operation.proposed': 'Confirma esta acción',
    'operation.in_progress': 'En curso',
    'operation.succeeded': 'Hecho',
    'operation.failed': 'No se ha completado',
    'operation.cancelled': 'Se ha cancelado',
    'operation.expired': 'Ha caducado',
    'operation.changed': 'Las condiciones han cambiado. Vuelve a leerlas antes de confirmar.',
    'operation.valid_for': 'Todavía no se ha hecho nada. Estas condiciones se mantienen durante {minutes} min.',
    'operation.user_only': 'El usuario debe aprobarlo personalmente.',
    'operation.confirm': 'Confirmar',
    'operation.cancel': 'Cancelar',
    'operation.running': 'La acción ha empezado y aún no se conoce el resultado. No se hará dos veces.',
    'operation.refresh': 'Volver a comprobar',
    'operation.ask_agent': 'Tu agente puede consultar cómo termina.',
    'operation.requested': 'Lo que se pidió:',
    'operation.nothing_done': 'No se ha hecho nada.',
    'operation.awaiting': 'Pendiente de aprobación',
    'operation.awaiting_help': 'Todavía no se ha hecho nada. Aprueba esta acción en tu agente y vuelve a enviarla.',
    'operation.continue': 'Continuar',
    'operation.rejected': 'El sitio no ha aceptado esta solicitud. Pregunta a tu agente cómo continuar.',
    'operation.home': 'Ir a {site}',
    'operation.not_approved':
      'Esta acción aún no está aprobada, o su aprobación ya no es válida. Apruébala primero en tu agente.',
    'operation.expired_help': 'Si aún lo quieres, pide a tu agente que vuelva a solicitarlo.',
  },
}
