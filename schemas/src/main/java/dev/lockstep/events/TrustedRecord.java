package dev.lockstep.events;

import org.apache.avro.specific.SpecificRecordBase;
import org.apache.avro.util.ClassSecurityValidator;

/** The base of the generated classes. Avro builds and decodes only classes that it has been told to trust. */
public abstract class TrustedRecord extends SpecificRecordBase {
    private static final long serialVersionUID = 1;

    static {
        ClassSecurityValidator.setGlobal(ClassSecurityValidator.composite(
                ClassSecurityValidator.getGlobal(),
                type -> TrustedRecord.class.isAssignableFrom(type)
                        || (type.isEnum() && type.getPackageName().equals(TrustedRecord.class.getPackageName()))));
    }
}
