package java.lang.invoke;

/** Describes a bootstrap's static arguments without running any of the program's code. */
final class IndyscopeConstants {
    private IndyscopeConstants() {}

    static String[] describe(Object[] constants) {
        String[] texts = new String[constants.length];
        for (int i = 0; i < texts.length; i++) {
            texts[i] = describe(constants[i]);
        }
        return texts;
    }

    static String describe(Object constant) {
        if (constant instanceof Class) {
            return ((Class<?>) constant).getName();
        }
        if (constant instanceof MethodHandle && ((MethodHandle) constant).internalMemberName() != null) {
            MemberName member = ((MethodHandle) constant).internalMemberName();
            return member.getDeclaringClass().getName() + "::" + member.getName();
        }
        if (constant instanceof Enum) {
            return ((Enum<?>) constant).name();
        }
        if (constant == null || hasOwnText(constant.getClass())) {
            return String.valueOf(constant);
        }
        return "an instance of " + constant.getClass().getName();
    }

    private static boolean hasOwnText(Class<?> type) {
        return type == String.class
                || type == MethodType.class
                || sun.invoke.util.Wrapper.isWrapperType(type)
                || type.getName().equals("java.lang.Enum$EnumDesc");
    }
}
