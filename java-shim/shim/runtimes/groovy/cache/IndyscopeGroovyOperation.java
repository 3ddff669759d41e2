package java.lang.invoke;

/** The calls of Groovy's runtime that an {@link IndyscopeGroovyDispatcher} can replace. Only the last unwraps exceptions. */
enum IndyscopeGroovyOperation {
    /** {@code InvokerHelper.invokeMethod}. The operand of each method call is its argument array. */
    INVOKE_METHOD,
    /** {@code ScriptBytecodeAdapter.invokeMethodOnCurrentN}. */
    INVOKE_ON_CURRENT,
    /** A virtual call of {@code GroovyObject.invokeMethod}. */
    INVOKE_ON_OBJECT,
    /** The default implementation of {@code GroovyObject.invokeMethod}. */
    INVOKE_ON_META_CLASS,
    /** The call of {@code doCall} through the metaclass of a closure that a property or variable holds. */
    INVOKE_CLOSURE_VALUE,
    /**
     * {@code ClosureMetaClass.getDelegateMethod} on a closure's owner or delegate, and the call of what it finds.
     * Otherwise it returns {@link IndyscopeGroovyClosureTargets#NOT_FOUND} or {@link IndyscopeGroovyClosureTargets#UNRESOLVED}.
     */
    INVOKE_DELEGATE_METHOD,
    /** {@code InvokerHelper.getProperty}. The operand of each property read is null. */
    GET_PROPERTY,
    /** {@code getProperty} of the receiver's metaclass, with the sender if that is not null. */
    GET_ON_META_CLASS,
    /** {@code ScriptBytecodeAdapter.getProperty} of Groovy 5 and 6. */
    GET_WITH_SENDER,
    /** {@code InvokerHelper.setProperty}. The operand of each property write is the value, and its result is null. */
    SET_PROPERTY,
    /** {@code setProperty} of the receiver's metaclass, with the sender if that is not null. */
    SET_ON_META_CLASS,
    /** {@code ScriptBytecodeAdapter.setProperty} of Groovy 5 and 6, without its second attempt. */
    SET_WITH_SENDER,
    /** One of Groovy's own {@code invokedynamic} sites. The operand is the array of the arguments after the receiver. */
    CALL_SITE;

    boolean isRead() {
        return this == GET_PROPERTY || this == GET_ON_META_CLASS || this == GET_WITH_SENDER;
    }

    boolean isWrite() {
        return this == SET_PROPERTY || this == SET_ON_META_CLASS || this == SET_WITH_SENDER;
    }
}
