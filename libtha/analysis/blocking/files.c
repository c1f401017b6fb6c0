#include "analysis/blocking/files.h"

#include "analysis/groups.h"

typedef struct {
    struct FileKey {
        const char *name; /* interned */
        guint64 kind;
    } key;
    ThaFile file;
} File;

typedef struct {
    struct UserKey {
        File *file;
        const ThaFunction *function;
    } key;
    ThaCosts costs;
} User;

typedef struct {
    GStringChunk *names;
    ThaGroups *files;
    ThaGroups *users;
} Listing;

const char *tha_file_get_name(const ThaProcess *process, guint32 object)
{
    const ThaObject *found = tha_process_get_object(process, object);

    return found && found->name[0] ? found->name : "[other]";
}

static void add_tally(const Listing *listing, const ThaProcess *process, const ThaFunction *function,
                      const ThaTally *tally)
{
    const ThaObject *object = tha_process_get_object(process, tally->object);
    const char *name = tha_file_get_name(process, tally->object);
    struct FileKey key = {g_string_chunk_insert_const(listing->names, name), object ? object->kind : 0};
    File *file = tha_groups_get(listing->files, &key);
    guint64 *value = ((User *)tha_groups_get(listing->users, &(struct UserKey){file, function}))->costs.value;
    gboolean reads = tally->kind == THA_TALLY_READ;

    if (!file->file.name)
        file->file = (ThaFile){name, key.kind, process, tally->object,
                               .users = g_array_new(FALSE, FALSE, sizeof(ThaFileUser))};
    value[reads ? THA_COST_READ_OPS : THA_COST_WRITE_OPS] += tally->count;
    value[reads ? THA_COST_READ_BYTES : THA_COST_WRITE_BYTES] += tally->amount;
    value[tha_cost_for_tally_kind(tally->kind)] += tally->off;
}

/* For ordering only. Folded calls are not timed, and take about a microsecond. */
static guint64 weigh(const ThaCosts *costs)
{
    const guint64 *value = costs->value;

    return value[THA_COST_READ_WAIT] + value[THA_COST_WRITE_WAIT] +
           1000 * (value[THA_COST_READ_OPS] + value[THA_COST_WRITE_OPS]) + value[THA_COST_READ_BYTES] +
           value[THA_COST_WRITE_BYTES];
}

static int compare_users(gconstpointer a, gconstpointer b)
{
    return THA_COMPARE(weigh(&((const ThaFileUser *)b)->costs), weigh(&((const ThaFileUser *)a)->costs));
}

static int compare_files(gconstpointer a, gconstpointer b)
{
    return THA_COMPARE(weigh(&((const ThaFile *)b)->costs), weigh(&((const ThaFile *)a)->costs));
}

static void clear_file(gpointer file)
{
    g_array_unref(((ThaFile *)file)->users);
}

GArray *tha_files_list(const ThaProfile *profile, ThaNamer *namer, const guint8 *functions)
{
    g_autoptr(GStringChunk) names = g_string_chunk_new(4096);
    g_autoptr(ThaGroups) files = THA_GROUPS_NEW(File);
    g_autoptr(ThaGroups) users = THA_GROUPS_NEW(User);
    GArray *list = g_array_new(FALSE, FALSE, sizeof(ThaFile));

    for (guint t = 0; t < profile->n_threads; t++) {
        const ThaThread *thread = profile->threads[t]->thread;
        const ThaTally *tallies = tha_breakdown_get_tallies(profile->threads[t]);

        for (const ThaTally *tally = tallies; tally < tallies + thread->n_tallies; tally++) {
            if ((tally->kind != THA_TALLY_READ && tally->kind != THA_TALLY_WRITE) ||
                tally->count + tally->wall == 0)
                continue;

            const ThaFunction *function = tha_namer_get_user(namer, thread, tally->context);

            if (functions[function->index])
                add_tally(&(Listing){names, files, users}, thread->process, function, tally);
        }
    }
    for (guint i = 0; i < users->items->len; i++) {
        const User *user = users->items->pdata[i];
        ThaFileUser listed = {user->key.function, user->costs};

        tha_costs_add(&user->key.file->file.costs, &user->costs);
        g_array_append_val(user->key.file->file.users, listed);
    }
    for (guint i = 0; i < files->items->len; i++) {
        ThaFile *file = &((File *)files->items->pdata[i])->file;

        g_array_sort(file->users, compare_users);
        g_array_append_vals(list, file, 1);
    }
    g_array_set_clear_func(list, clear_file);
    g_array_sort(list, compare_files);
    return list;
}
