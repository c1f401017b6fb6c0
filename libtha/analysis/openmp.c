#include "analysis/openmp.h"

/* The runtime gives it the region's code as both its address and its place. */
gboolean tha_object_is_openmp_barrier(const ThaObject *object)
{
    return object && object->kind == THA_OBJECT_BARRIER && object->module &&
           object->module == object->site_module && object->site == object->module_address + 1;
}

static gboolean is_in(const ThaFunction *function, const char *library)
{
    return function && function->module && g_str_has_prefix(function->module->name, library);
}

/* Of the futexes that libgomp's threads wait on outside the program's functions, those of tasks have no address. */
gboolean tha_object_is_openmp_idling(const ThaObject *object)
{
    if (!object || object->kind != THA_OBJECT_FUTEX || object->address == 0 || !object->thread ||
        !is_in(object->thread->routine, "libgomp"))
        return FALSE;
    return object->context == 0 || is_in(tha_thread_get_function(object->thread, object->context), "libgomp");
}
