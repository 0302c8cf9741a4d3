"""Whole listings without special-use flags. Model-written, after the sources in folder_names.toml."""

import unicodedata

import pytest

from mailfilter.config import Folders
from mailfilter.domain.places import Role
from mailfilter.imap.folders import map_folders
from mailfilter.imap.listing import Listed, folders_called

# Junk | Trash | Sent | Archive | ignored | the owner's own
LISTINGS = {
    "Exchange en": "Junk Email|Deleted Items|Sent Items|Archive|Drafts,Outbox,Calendar,Calendar/Birthdays,"
    "Contacts,Tasks,Notes,Journal,Sync Issues,Sync Issues/Conflicts,Conversation History|Clients",
    "Exchange de": "Junk-E-Mail|Gelöschte Elemente|Gesendete Elemente|Archiv|Entwürfe,Postausgang,Kalender,"
    "Kalender/Feiertage,Kontakte,Aufgaben,Notizen,Journal,Synchronisierungsprobleme/Konflikte,"
    "Synchronisierungsprobleme|INBOX/Uni",
    "Exchange fr": "Courrier indésirable|Éléments supprimés|Éléments envoyés|Archive|Brouillons,"
    "Boîte d'envoi,Calendrier,Contacts,Tâches,Notes,Journal|Quarantaine",
    "Exchange es": "Correo no deseado|Elementos eliminados|Elementos enviados|Archivo|Borradores,"
    "Bandeja de salida,Calendario,Contactos,Tareas,Notas,Problemas de sincronización|Facturas",
    "Exchange it": "Posta indesiderata|Posta eliminata|Posta inviata|Archivio|Bozze,Posta in uscita,"
    "Calendario,Contatti,Attività,Note|Fatture",
    "Exchange pt": "Lixo Eletrônico|Itens Excluídos|Itens Enviados|Arquivo Morto|Rascunhos,Caixa de Saída,"
    "Calendário,Contatos,Tarefas|Contas",
    "Exchange nl": "Ongewenste e-mail|Verwijderde items|Verzonden items|Archief|Concepten,Postvak UIT,Agenda,"
    "Contactpersonen,Taken,Notities|Werk",
    "Exchange sv": "Skräppost|Borttaget|Skickat|Arkiv|Utkast,Utkorgen,Kalender,Kontakter,Uppgifter|Kvitton",
    "Exchange da": "Uønsket mail|Slettet post|Sendt post|Arkiv|Kladder,Udbakke,Kalender,Kontakter|Skole",
    "Exchange nb": "Søppelpost|Slettede elementer|Sendte elementer|Arkiv|Kladd,Kalender,Kontakter|Hytta",
    "Exchange fi": "Roskaposti|Poistetut|Lähetetyt|Arkisto|Luonnokset,Kalenteri,Yhteystiedot|Laskut",
    "Exchange pl": "Wiadomości-śmieci|Elementy usunięte|Elementy wysłane|Archiwum|Wersje robocze,"
    "Skrzynka nadawcza,Kalendarz,Kontakty,Zadania|Faktury",
    "Exchange cs": "Nevyžádaná pošta|Odstraněná pošta|Odeslaná pošta|Archiv|Kalendář,Kontakty,Koncepty|Práce",
    "Exchange hu": "Levélszemét|Törölt elemek|Elküldött elemek|Archívum|Piszkozatok,Naptár,Névjegyek|Számlák",
    "Exchange ro": "E-mail nedorit|Elemente şterse|Elemente trimise|Arhivă|Calendar,Persoane de contact|Acte",
    "Exchange tr": "Gereksiz E-posta|Silinmiş Öğeler|Gönderilmiş Öğeler|Arşiv|Taslaklar,Giden Kutusu,Takvim,"
    "Kişiler,Görevler|Önemsiz,COP",
    "Exchange el": "Ανεπιθύμητη αλληλογραφία|Διαγραμμένα|Απεσταλμένα||Πρόχειρα,Ημερολόγιο,Επαφές|Σπίτι",
    "Exchange ru": "Нежелательная почта|Удаленные|Отправленные|Архив|Черновики,Календарь,Контакты|Счета",
    "Exchange ja": "迷惑メール|削除済みアイテム|送信済みアイテム|アーカイブ|下書き,予定表,連絡先|仕事",
    "Exchange ko": "정크 메일|지운 편지함|보낸 편지함||임시 보관함,일정,연락처|가족",
    "Exchange zh": "垃圾邮件|已删除邮件|已发送邮件|存档|草稿,发件箱,日历,联系人|工作",
    "GMX": "Spamverdacht|Gelöscht|Gesendet|Archiv|Entwürfe,OUTBOX|Aufgaben,Kontakte,Werbung,Kos,KUKA",
    "WEB.DE": "Spam|Papierkorb|Gesendet||Entwürfe,Postausgang|Unbekannt,Kalender",
    "T-Online": "INBOX.Spam|INBOX.Trash|INBOX.Sent||INBOX.Drafts|INBOX.Verein,INBOX.Verein.Spam",
    "Orange": "INBOX/QUARANTAINE|INBOX/TRASH|INBOX/OUTBOX||INBOX/DRAFT|INBOX/Factures",
    "Free": "Junk|Trash|Sent|Archives|Drafts,Chats,Contacts,Emailed Contacts|INBOX/Argus",
    "Libero": "Spam|Cestino|Posta Inviata|Archivio|Bozze|Note,Contatti",
    "WP": "Spam|Kosz|Wysłane||Kopie robocze|Oferty",
    "Onet": "SPAM|Kosz|Wysłane||Szkice|Społeczności,Zadania",
    "Seznam": "spam|trash|sent|archive|drafts|newsletters",
    "Yandex": "Спам|Удалённые|Отправленные|Архив|Черновики|Рассылки",
    "Mail.ru": "Спам|Корзина|Отправленные|Архив|Черновики|INBOX/Newsletters,Заметки",
    "Czech client": "Spam|Koš|Odeslané||Koncepty|Kos",
    "English": "Junk|Trash|Sent||Drafts,Outbox|Quarantaine,Chats,Agenda,Gereksiz,Projects/Trash",
}
FORMS = {"as is": str, "decomposed": lambda name: unicodedata.normalize("NFD", name), "capitals": str.upper}


def listing(*names, delimiter="/", flags=None, own_prefix=""):
    flags = flags or {}
    return [
        Listed(name, delimiter, frozenset(flags.get(name, ())), own_prefix=own_prefix)
        for name in ["INBOX", *names]
    ]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("provider", LISTINGS)
def test_every_folder_of_a_listing_gets_its_role(provider, form):
    roles = [Role.JUNK, Role.TRASH, Role.SENT, Role.ARCHIVE, None, Role.OTHER]
    columns = zip(roles, FORMS[form](LISTINGS[provider]).split("|"), strict=True)
    expected = {name: role for role, names in columns for name in names.split(",") if name}
    found = map_folders(listing(*expected, delimiter="." if provider == "T-Online" else "/"), Folders(), {})
    assert ({name: found.roles.get(name) for name in expected}, found.missing) == (expected, {})


@pytest.mark.parametrize("name", ["İstenmeyen E-posta", "İSTENMEYEN", "ıstenmeyen", "GEREKSİZ E-POSTA"])
def test_either_turkish_i_is_an_i(name):
    assert map_folders(listing(name), Folders(), {}).junk == name


def test_exchanges_own_junk_outranks_a_second_one():
    folders = listing("Junk", "Gereksiz E-posta", "Gönderilmiş Öğeler", "Takvim", "Kişiler")
    assert map_folders(folders, Folders(), {}).junk == "Gereksiz E-posta"


def test_the_servers_junk_outranks_one_that_outlook_made():
    assert map_folders(listing("Junk-E-Mail", "Gesendete Elemente", "Junk"), Folders(), {}).junk == "Junk"


def test_folders_are_made_and_found_under_the_prefix_of_the_namespace():
    configured = Folders(later="Later", filing=("Filed/*",))
    before = map_folders(listing(own_prefix="Mail/"), configured, {})
    assert before.missing == {Role.LATER: "Mail/Later", Role.JUNK: "Mail/Junk"}
    assert before.missing_parents == ("Mail/Filed",)
    names = ["Mail/Later", "Mail/Junk", "Mail/Sent", "Mail/Filed/Bills"]
    after = map_folders(listing(*names, own_prefix="Mail/"), configured, {})
    assert [after.roles[name] for name in names] == [Role.LATER, Role.JUNK, Role.SENT, Role.FILING]
    assert (after.missing, after.missing_parents) == ({}, ())


def test_a_folder_at_the_top_outranks_its_namesakes():
    folders = listing("INBOX/Block", "Folders", "Folders/Block", "Block")
    assert map_folders(folders, Folders(block="Block"), {}).first(Role.BLOCK) == "Block"


def test_a_mailbox_copied_from_proton_has_no_labels():
    parents = dict.fromkeys(["Folders", "Labels"], ("\\noselect",))
    found = map_folders(listing(*parents, "Labels/Work", flags=parents), Folders(later="Later"), {})
    assert (found.roles["Labels/Work"], found.missing[Role.LATER]) == (Role.OTHER, "Later")


@pytest.mark.parametrize(
    ("names", "meant"),
    [
        (["Spam", "Folders/Later"], {"Folders/Later"}),
        (["INBOX.Later"], {"INBOX.Later"}),
        (["Mail/Junk", "Mail/Later"], {"Mail/Later"}),
        (["Later", "Folders/Later"], {"Later"}),
        (["Junk", "Filed/Later"], set()),
    ],
)
def test_a_typed_name_is_found_without_a_listing(names, meant):
    assert folders_called("later", names, ["INBOX", *names]) == meant


def test_only_what_lies_below_the_archive_is_the_owners_own():
    folder_map = map_folders(listing("Archive", "Archives", "Archive/Old"), Folders(), {})
    assert folder_map.own_folders() == {"Archive/Old"}
