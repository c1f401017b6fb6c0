#include "core/file-chooser.h"

typedef struct {
    GWeakRef widget;
    ThaChosenFunc chosen;
    gboolean saving;
} Question;

static void answer(Question *question, GFile *file)
{
    g_autoptr(GtkWidget) widget = g_weak_ref_get(&question->widget);
    if (widget && file && g_file_peek_path(file))
        question->chosen(widget, g_file_peek_path(file));
    g_weak_ref_clear(&question->widget);
    g_free(question);
}

#if GTK_CHECK_VERSION(4, 10, 0)

static void responded(GObject *source, GAsyncResult *result, gpointer data)
{
    Question *question = data;
    GtkFileDialog *dialog = GTK_FILE_DIALOG(source);
    g_autoptr(GFile) file = question->saving ? gtk_file_dialog_save_finish(dialog, result, NULL)
                                             : gtk_file_dialog_select_folder_finish(dialog, result, NULL);
    answer(question, file);
}

static void present(GtkWindow *parent, const char *title, GFile *folder, const char *name, Question *question)
{
    g_autoptr(GtkFileDialog) dialog =
        g_object_new(GTK_TYPE_FILE_DIALOG, "title", title, "initial-folder", folder, "initial-name", name, NULL);
    if (question->saving)
        gtk_file_dialog_save(dialog, parent, NULL, responded, question);
    else
        gtk_file_dialog_select_folder(dialog, parent, NULL, responded, question);
}

#else

static void responded(GtkFileChooser *chooser, int response, Question *question)
{
    g_autoptr(GFile) file = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(chooser) : NULL;
    answer(question, file);
    g_object_unref(chooser);
}

static void present(GtkWindow *parent, const char *title, GFile *folder, const char *name, Question *question)
{
    GtkFileChooserNative *chooser = gtk_file_chooser_native_new(
        title, parent, question->saving ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
        NULL, NULL);
    gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(chooser), folder, NULL);
    if (question->saving)
        gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(chooser), name);
    g_signal_connect(chooser, "response", G_CALLBACK(responded), question);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

#endif

static void ask(GtkWidget *widget, const char *title, const char *name, ThaChosenFunc chosen)
{
    Question *question = g_new0(Question, 1);
    g_weak_ref_init(&question->widget, widget);
    question->chosen = chosen;
    question->saving = name != NULL;
    g_autoptr(GFile) here = g_file_new_for_path(".");
    present(GTK_WINDOW(gtk_widget_get_root(widget)), title, here, name, question);
}

void tha_choose_directory(gpointer widget, const char *title, ThaChosenFunc chosen)
{
    ask(widget, title, NULL, chosen);
}

void tha_choose_new_file(gpointer widget, const char *title, const char *stem, const char *suffix,
                         ThaChosenFunc chosen)
{
    g_autofree char *lower = g_ascii_strdown(stem, -1);
    g_autofree char *name = g_strconcat(g_strcanon(lower, G_CSET_a_2_z G_CSET_DIGITS "_", '-'), suffix, NULL);
    ask(widget, title, name, chosen);
}
