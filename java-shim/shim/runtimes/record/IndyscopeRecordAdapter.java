package java.lang.invoke;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.vm.annotation.ForceInline;

/** A record's {@code equals}, {@code hashCode} or {@code toString}. What varies there is the types of its components. */
final class IndyscopeRecordAdapter extends IndyscopeAdapter {
    /** The getters follow the record's class and the names of its components. */
    static final int FIRST_GETTER = 2;

    /** A site's {@code detail}. */
    static final class Components {
        /** The bootstrap's static arguments. */
        final Object[] arguments;
        /** Of the components that can hold more than one type. */
        final long[] offsets;

        Components(Object[] arguments, long[] offsets) {
            this.arguments = arguments;
            this.offsets = offsets;
        }
    }

    @Override
    String kind() {
        return "record";
    }

    @Override
    void describe(IndyscopeLinkRequest linkage) {
        Object[] arguments = linkage.arguments();
        List<MemberName> general = new ArrayList<>();
        for (int i = FIRST_GETTER; i < arguments.length; i++) {
            MemberName field = ((MethodHandle) arguments[i]).internalMemberName();
            if (isGeneral(field, linkage.type.parameterType(0))) {
                general.add(field);
            }
        }
        long[] offsets = new long[general.size()];
        linkage.components = new String[offsets.length];
        for (int i = 0; i < offsets.length; i++) {
            offsets[i] = MethodHandleNatives.objectFieldOffset(general.get(i));
            linkage.components[i] = general.get(i).getName();
        }
        linkage.receiver = 0;
        linkage.adapterData = new Components(arguments, offsets);
    }

    private static boolean isGeneral(MemberName field, Class<?> record) {
        // Primitive and array classes count as final.
        return field != null
                && field.isField()
                && !field.isStatic()
                && field.getDeclaringClass() == record
                && !Modifier.isFinal(field.getFieldType().getModifiers());
    }

    @ForceInline
    @Override
    void inspect(IndyscopeSite site, Object record) {
        if (site.typeSetCount > site.resultPosition + 1) {
            recordComponents(site, record);
        }
    }

    @IndyscopeHidden
    private static void recordComponents(IndyscopeSite site, Object record) {
        long[] offsets = ((Components) site.adapterData).offsets;
        for (int i = 0; i < offsets.length; i++) {
            Object value = IndyscopeJdk.getReference(record, offsets[i]);
            IndyscopeTypes.record(site, site.resultPosition + 1 + i, value == null ? null : value.getClass());
        }
    }
}
