<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
  "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Only what every Java course agrees on: no rule on indentation, tabs or where braces stand. -->
<module name="Checker">
  <module name="LineLength">
    <property name="max" value="120"/>
  </module>
  <module name="TreeWalker">
    <module name="TypeName">
      <message key="name.invalidPattern" value="Name the class {0} in this way: GameOfWar."/>
    </module>
    <module name="MethodName">
      <property name="format" value="^\p{Ll}[\p{L}0-9_]*$"/>
      <message key="name.invalidPattern" value="Start the method name {0} with a small letter."/>
    </module>
    <module name="MemberName">
      <property name="format" value="^(\p{Ll}[\p{L}0-9]*|[A-Z][A-Z0-9_]+)$"/>
      <message key="name.invalidPattern" value="Name the field {0} in this way: topCard."/>
    </module>
    <module name="ParameterName">
      <property name="format" value="^\p{Ll}[\p{L}0-9]*$"/>
      <message key="name.invalidPattern" value="Name the parameter {0} in this way: topCard."/>
    </module>
    <module name="LocalVariableName">
      <property name="format" value="^\p{Ll}[\p{L}0-9]*$"/>
      <message key="name.invalidPattern" value="Name the variable {0} in this way: topCard."/>
    </module>
    <module name="ConstantName">
      <message key="name.invalidPattern" value="Name the constant {0} in this way: DECK_SIZE."/>
    </module>
    <module name="MissingJavadocType">
      <message key="javadoc.missing" value="Say what this class is for, in a /** comment */ above it."/>
    </module>
    <module name="MissingJavadocMethod">
      <property name="allowedAnnotations"
        value="Override, Test, ParameterizedTest, Before, After, BeforeClass, AfterClass, BeforeEach, AfterEach, BeforeAll, AfterAll"/>
      <message key="javadoc.missing" value="Say what this method does, in a /** comment */ above it."/>
    </module>
    <module name="NeedBraces"/>
    <module name="OneStatementPerLine"/>
    <module name="EmptyStatement"/>
    <module name="EmptyCatchBlock">
      <message key="catch.block.empty" value="Handle the exception, or say in a comment why there is nothing to do."/>
    </module>
    <module name="UnusedImports"/>
    <module name="StringLiteralEquality"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="WhitespaceAround">
      <property name="tokens" value="ASSIGN, PLUS_ASSIGN, MINUS_ASSIGN, EQUAL, NOT_EQUAL, LE, GE, LAND, LOR"/>
    </module>
  </module>
</module>
