package java.lang.invoke;

import static java.lang.invoke.IndyscopeGroovyRuntime.erase;
import static java.lang.invoke.MethodHandleStatics.UNSAFE;

import java.util.Collections;
import java.util.List;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * The category methods that a lookup saw in its thread, for each name that it looked for. Each {@code use} block creates new
 * {@code CategoryMethod} objects, so their underlying methods are compared, and an entry outlives the block.
 */
final class IndyscopeGroovyCategories {
    private final IndyscopeGroovyRuntime groovy;
    private final String[] names;
    /** If not null, it maps {@code names[0]}, a property's name, to the name of a category's getter or setter. */
    private final MethodHandle getAccessorName;
    /** If not null, Groovy selects differently under any category, and this is {@code hasCategoryInCurrentThread}. */
    private final MethodHandle isActive;

    private final boolean wasActive;
    private final long methodOffset;
    /** The {@code CachedMethod}s for each name. */
    final Object[][] methods;
    /** Whether the lookup would have seen the same with no category. */
    final boolean isEmpty;

    /** {@code accessorKind} is null for a method call, or {@code Getter} or {@code Setter} if {@code names[0]} is a property. */
    IndyscopeGroovyCategories(IndyscopeGroovyRuntime groovy, String[] names, String accessorKind, boolean dependsOnActivity) throws Throwable {
        this.groovy = groovy;
        this.names = names;
        Class<?> support = groovy.categorySupportClass;
        getAccessorName = accessorKind == null ? null : erase(groovy.findMethod(support, "getPropertyCategory" + accessorKind + "Name", 1));
        isActive = dependsOnActivity ? groovy.findMethod(support, "hasCategoryInCurrentThread", 0) : null;
        wasActive = isActive != null && (boolean) isActive.invokeExact();
        methodOffset = UNSAFE.objectFieldOffset(groovy.loadClass("org.codehaus.groovy.runtime.metaclass.ReflectionMetaMethod"), "method");
        methods = new Object[names.length][];
        int methodCount = 0;
        for (int i = 0; i < names.length; i++) {
            List<?> current = getCurrentMethods(i);
            methods[i] = new Object[current.size()];
            for (int j = 0; j < methods[i].length; j++) {
                methods[i][j] = IndyscopeJdk.getReference(current.get(j), methodOffset);
                methodCount++;
            }
        }
        isEmpty = methodCount == 0 && !wasActive;
    }

    /** Whether the current thread sees the same methods. */
    @ForceInline
    @IndyscopeHidden
    boolean areUnchanged() throws Throwable {
        return groovy.hasCategoryInAnyThread() ? matchCurrentThread() : isEmpty;
    }

    @DontInline
    @IndyscopeHidden
    private boolean matchCurrentThread() throws Throwable {
        for (int i = 0; i < names.length; i++) {
            List<?> current = getCurrentMethods(i);
            Object[] expected = methods[i];
            if (current.size() != expected.length) {
                return false;
            }
            for (int j = 0; j < expected.length; j++) {
                if (IndyscopeJdk.getReference(current.get(j), methodOffset) != expected[j]) {
                    return false;
                }
            }
        }
        return isActive == null || (boolean) isActive.invokeExact() == wasActive;
    }

    @IndyscopeHidden
    private List<?> getCurrentMethods(int index) throws Throwable {
        Object name = index == 0 && getAccessorName != null ? getAccessorName.invokeBasic(names[0]) : names[index];
        Object current = name == null ? null : groovy.getCategoryMethods.invokeBasic(name);
        return current == null ? Collections.emptyList() : (List<?>) current;
    }
}
