// What file dialogs call things. They expose nothing else that tells opening from saving.

/** Buttons that only read. A dialog in a language not known here is taken to save, which is the safe mistake. */
export const OPENING_WORDS =
  /^(open|select|choose|upload|import|insert|attach|öffnen|auswählen|wählen|ouvrir|choisir|sélectionner|abrir|apri|openen|открыть|打开|開く|열기)(?!\p{L})/u;
export const ACCEPTING_WORDS =
  /^(open|save|select|choose|upload|import|export|attach|[öo]ffnen|speichern|ausw[äa]hlen|ouvrir|enregistrer|abrir|guardar)$/;
export const REPLACING_WORDS =
  /^(replace|overwrite|yes|ersetzen|überschreiben|ja|remplacer|oui|reemplazar|sí|sostituisci|vervangen|заменить|да|替换|置き換え)(?![a-z])/u;
export const SAVING_WORDS = /save|export|speichern|enregistrer|guardar|salva|opslaan|сохран|保存|저장/;
